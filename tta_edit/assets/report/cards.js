// A paragraph's card. Users' strings only ever become text nodes and attribute values.

function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  // Half of a UTF-16 pair looks the same either way, but trips tools that read the page.
  for (const child of children.flat(Infinity)) if (child) node.append(child.toWellFormed?.() ?? child);
  return node;
}

const sortName = ({ kind, form }) => (form ? `${kind}: ${form}` : kind);

function editMark(edit) {
  const added = edit.text && element("mark", { "data-kind": edit.kind, title: sortName(edit) }, edit.text);
  return [edit.old?.trim() && element("del", {}, edit.old), added];
}

/** The words that it would have replaced or moved are still in the text, just before it. */
function removedMark(edit) {
  const words = edit.moves ? sortName(edit) : edit.text.trim() || "delete";
  const title = `Not in the text. The guard removed this ${sortName(edit)}, which ${edit.reason}.`;
  return element("s", { class: "removed", "data-kind": edit.kind, title }, words);
}

/** Stands where moved words stood, and points to where they are now. */
function originMark(move) {
  const words = move.words.split(/\s+/);
  const brief = (words.length > 6 ? [...words.slice(0, 3), "…", ...words.slice(-2)] : words).join(" ");
  const title = `${sortName(move)}, moved from here: ${move.words}`;
  return element("span", { class: "origin", "data-kind": move.kind, title }, move.forward ? `${brief}\u00a0→` : `←\u00a0${brief}`);
}

function runMark(run) {
  if (run.origin) return originMark(run.origin);
  if (run.removed) return removedMark(run.removed);
  let words = run.dropped ? element("del", {}, run.dropped) : run.kind ? editMark(run) : run.text;
  if (run.answer) words = element("span", { class: "answer" }, words);
  if (run.spared) words = element("span", { class: "spared" }, words);
  if (!run.moved) return words;
  return element("span", { class: "moved", "data-kind": run.moved.kind, title: `${sortName(run.moved)}, moved here` }, words);
}

function folded(summary, isOpen, ...children) {
  return element("details", isOpen ? { open: "" } : {}, element("summary", {}, summary), children);
}

function paragraphOf(copy, showRemoved) {
  const removed = copy.runs
    .flatMap((run) => run.removed ?? [])
    .map((edit) => element("li", {}, editMark(edit), element("span", { class: "note" }, ` ${edit.reason} (${sortName(edit)})`)));
  return [
    element("p", { class: "text edited", dir: "auto" }, copy.runs.map(runMark)),
    repliesOf(copy),
    folded("The original paragraph", false, element("p", { class: "text", dir: "auto" }, copy.source)),
    removed.length && folded(`Why the guard removed ${counted(removed.length, "edit")}`, showRemoved, element("ul", {}, removed)),
  ];
}

function repliesOf(copy) {
  const note = (...words) => element("span", { class: "note" }, words);
  const rows = copy.replies.flatMap((replies, reader) => {
    if (!replies) return [];
    const name = index.readers[reader];
    const cells = replies.answers.map(([text, f1, grade]) =>
      element("td", { class: grade, dir: "auto" }, text || element("i", {}, "no answer"), " ", note(`F1\u00a0${f1}`)),
    );
    if (replies.culprits.length) cells[1].append(element("div", {}, note(`fooled by ${replies.culprits.join(" or ")} alone`)));
    return element("tr", {}, element("th", { title: name }, `Reader ${reader + 1}`, element("div", {}, note(name.split("/").at(-1)))), cells);
  });
  const headings = ["", "on the original", "on this copy"].map((text) => element("th", {}, text));
  return rows.length && element("table", {}, element("tr", {}, headings), rows);
}

function questionOf(copy) {
  const gold = copy.answers.length ? copy.answers.join(" · ") : element("i", {}, "unanswerable");
  return [element("span", { dir: "auto" }, copy.question), element("span", { class: "gold", dir: "auto" }, gold)];
}

function heading(copy, number) {
  const buttons = VERDICTS.map((verdict) => {
    const button = element("button", { class: "verdict", value: verdict, "aria-keyshortcuts": verdict[0] }, verdict);
    button.addEventListener("click", () => {
      keepMark(number, marks.get(number) === verdict ? "" : verdict);
      showMarks();
    });
    return button;
  });
  const name = element("span", { class: "note" }, element("span", { class: "id" }, copy.id), copy.team && ` · team ${copy.team}`);
  const asked = element("div", { class: "words" }, questionOf(copy), name);
  return element("header", { "data-copy": number }, asked, element("div", { role: "group", "aria-label": "Mark this copy" }, buttons));
}

/** Scrolls a card's list of questions, and not the page, which a search must leave where it is. */
function reveal(button) {
  const list = button.parentNode;
  if (!list) return;
  const [outer, inner] = [list, button].map((node) => node.getBoundingClientRect());
  list.scrollTop += Math.min(inner.top - outer.top, Math.max(0, inner.bottom - outer.bottom));
}

/** Each question has its own text, so the card shows that of the one that is `chosen`. */
function card(numbers, copies, showRemoved) {
  const main = element("div", { class: "copy" });
  const buttons = copies.map((copy, at) => element("button", { class: "question", "data-copy": numbers[at] }, questionOf(copy)));
  const hint = element("p", { class: "note" }, `${copies.length} questions, each with its own text`);
  const list = copies.length > 1 && element("aside", {}, hint, element("div", { class: "questions" }, buttons));
  const self = { numbers, node: element("article", { tabindex: -1 }, list, main), choose };
  function choose(chosen) {
    self.chosen = chosen;
    buttons.forEach((button, at) => (button.ariaPressed = at === chosen));
    main.replaceChildren(heading(copies[chosen], numbers[chosen]), element("div", {}, paragraphOf(copies[chosen], showRemoved)));
    if (!self.node.isConnected) return;
    reveal(buttons[chosen]);
    showMarks();
  }
  buttons.forEach((button, at) => button.addEventListener("click", () => choose(at)));
  choose(0);
  return self;
}
