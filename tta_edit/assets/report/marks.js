// The reviewer's marks. Other local pages may share this storage, so it holds only numbers and verdicts.

const VERDICTS = ["good", "bad"];
// A key for each mark, so that two windows on one report do not undo each other's.
const MARK_KEY = `tta-edit ${index.digest} ${location.pathname} `;
/** By a copy's number. */
const marks = new Map();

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

/** Takes back a download, as on another machine. Verdicts on other text are left out. */
async function loadMarks(file) {
  const [read, given] = [copyReader(), new Map()];
  try {
    const lines = (await file.text()).split("\n").map((line) => line.trim());
    for (const line of lines.filter(Boolean).map((text) => JSON.parse(text))) given.set(line.id, line);
  } catch {
    return "That is not a file of marks: choose one that was downloaded here.";
  }
  let taken = 0;
  for (const number of index.tags.keys()) {
    const { id, digest } = await read(number);
    const line = given.get(id);
    if (!VERDICTS.includes(line?.verdict) || (line.digest ?? digest) !== digest) continue;
    keepMark(number, line.verdict);
    taken++;
  }
  showMarks();
  const others = given.size - taken;
  return `Loaded ${counted(taken, "mark")}.${others ? ` Left out ${commas(others)}, which this data does not match.` : ""}`;
}

byId("download").addEventListener("click", downloadMarks);
byId("load").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", async ({ target }) => {
  if (target.files.length) byId("notice").textContent = await loadMarks(target.files[0]);
  target.value = "";
});
addEventListener("storage", recallMarks);
recallMarks();
