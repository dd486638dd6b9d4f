// A paragraph's card. Users' strings only ever become text nodes and attribute values.

function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  // Half of a UTF-16 pair looks the same either way, but crashes Chromium's --dump-dom.
  for (const child of children.flat(Infinity)) if (child) node.append(child.toWellFormed?.() ?? child);
  return node;
}

function editMark({ kind, form, old, text }) {
  const title = form ? `${kind}: ${form}` : kind;
  return [old && element("del", {}, old), element("mark", { "data-kind": kind, title }, text)];
}

function runMark(run) {
  const words = run.kind ? editMark(run) : run.answer ? element("span", { class: "answer" }, run.text) : run.text;
  if (!run.moved) return words;
  return element("span", { class: "moved", "data-kind": run.moved, title: `${run.moved}: moved here` }, words);
}

function folded(summary, isOpen, ...children) {
  return element("details", isOpen ? { open: "" } : {}, element("summary", {}, summary), children);
}

function paragraphOf(copy, showRemoved) {
  const removed = copy.removed.map((edit) =>
    element("li", {}, editMark(edit), element("span", { class: "note" }, ` ${edit.kind}: ${edit.reason}`)),
  );
  return [
    element("p", { class: "text edited", dir: "auto" }, copy.runs.map(runMark)),
    repliesOf(copy),
    folded("The original paragraph", false, element("p", { class: "text", dir: "auto" }, copy.source)),
    removed.length && folded(`Removed by the guard (${removed.length})`, showRemoved, element("ul", {}, removed)),
  ];
}

function repliesOf(copy) {
  const cell = ([text, f1, isRight]) =>
    element("td", { class: isRight ? "right" : "wrong", title: `F1 ${f1}` }, text || element("i", {}, "no answer"));
  const rows = copy.replies.flatMap((replies, reader) => {
    const name = element("th", { title: index.readers[reader] }, `Reader ${reader + 1}`);
    return replies ? element("tr", {}, name, replies.map(cell)) : [];
  });
  const headings = ["", "before", "after"].map((text) => element("th", {}, text));
  return rows.length && element("table", {}, element("tr", {}, headings), rows);
}

function questionButton(copy) {
  const gold = copy.answers.length ? copy.answers.join(" · ") : element("i", {}, "unanswerable");
  return element(
    "button",
    { class: "question" },
    element("span", { dir: "auto" }, copy.question),
    element("span", { class: "gold", dir: "auto" }, gold),
    element("span", { class: "note" }, copy.id, copy.team && ` · team ${copy.team}`),
  );
}

/** The guard gives each question its own text, so the card shows the text of the one that is chosen. */
function card(copies, showRemoved) {
  const text = element("div", {});
  const buttons = copies.map(questionButton);
  function choose(chosen) {
    buttons.forEach((button, at) => button.setAttribute("aria-pressed", at === chosen));
    text.replaceChildren(element("div", {}, paragraphOf(copies[chosen], showRemoved)));
  }
  buttons.forEach((button, at) => button.addEventListener("click", () => choose(at)));
  choose(0);
  const hint = copies.length > 1 && element("p", { class: "note" }, `${copies.length} questions: choose one to see its text.`);
  const questions = element("div", { class: "questions" }, buttons);
  return element("article", {}, text, element("div", {}, hint, questions));
}
