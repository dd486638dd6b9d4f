// The reviewer's marks. Other local pages may share this storage, so it holds only numbers and verdicts.

// A key for each mark, so that two windows on one report do not undo each other's.
const MARK_KEY = `tta-edit ${index.digest} ${location.pathname} `;
/** By a copy's number. */
const marks = new Map();
/** The numbers of the copies that the filters find, whatever their marks. */
let underReview = [];
const unmarkedCount = () => underReview.filter((number) => !marks.has(number)).length;

function withStorage(work) {
  try {
    work(localStorage);
  } catch {
    byId("notice").textContent = "This browser will not keep your marks: download them before you leave.";
  }
}

function recallMarks() {
  marks.clear();
  withStorage((storage) => {
    for (const key of Object.keys(storage)) {
      if (key.startsWith(MARK_KEY)) marks.set(Number(key.slice(MARK_KEY.length)), storage.getItem(key));
    }
  });
  showMarks();
}

/** An empty verdict takes the mark off. */
function keepMark(number, verdict) {
  if (verdict) marks.set(number, verdict);
  else marks.delete(number);
  withStorage((storage) => (verdict ? storage.setItem(MARK_KEY + number, verdict) : storage.removeItem(MARK_KEY + number)));
}

function showMarks() {
  const given = [...marks.values()];
  byId("marked").textContent = VERDICTS.map((word) => `${commas(given.filter((x) => x === word).length)} ${word}`).join(" · ");
  const left = unmarkedCount();
  byId("left").textContent = left ? `${commas(left)} to go` : underReview.length ? "Done: all of these are marked." : "";
  byId("left").className = left ? "note" : "right";
  byId("download").disabled = !marks.size;
  for (const node of document.querySelectorAll("[data-copy]")) {
    node.dataset.mark = marks.get(Number(node.dataset.copy)) ?? "";
    for (const button of node.querySelectorAll(".verdict")) button.ariaPressed = button.value === node.dataset.mark;
  }
}

async function downloadMarks() {
  const [read, lines] = [copyReader(), []];
  for (const [number, verdict] of [...marks].sort(([a], [b]) => a - b)) {
    const { id, digest } = await read(number);
    lines.push(`${JSON.stringify({ id, verdict, digest })}\n`);
  }
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  element("a", { href, download: byId("download").dataset.name }).click();
}

/** Verdicts on other text are left out, and a blank one takes a mark off. */
async function loadMarks(file) {
  let verdicts;
  try {
    verdicts = await readVerdicts(file);
  } catch (error) {
    return `No marks were loaded from ${file.name}: ${error.message}.`;
  }
  const [read, copies, last, others] = [copyReader(), new Map(), new Map(), new Set()];
  for (const number of index.tags.keys()) {
    const { id, digest } = await read(number);
    copies.set(id, { number, digest });
  }
  for (const { id, verdict, digest } of verdicts) {
    const copy = copies.get(id) ?? copies.get(id.trim());
    if (copy && (!digest || digest === copy.digest)) last.set(copy.number, verdict);
    else others.add(id);
  }
  const changes = [...last].filter(([number, verdict]) => verdict !== (marks.get(number) ?? ""));
  for (const [number, verdict] of changes) keepMark(number, verdict);
  await applyFilters(filters.mark.value ? 1 : page);
  const leftOut = others.size ? ` Left out ${commas(others.size)}, which no copy here matches.` : "";
  return `Loaded ${counted(last.size, "mark")}, which changed ${commas(changes.length)}.${leftOut}`;
}

byId("download").addEventListener("click", downloadMarks);
byId("load").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", async ({ target }) => {
  if (target.files.length) byId("notice").textContent = await loadMarks(target.files[0]);
  target.value = "";
});
addEventListener("storage", recallMarks);
recallMarks();
