// Reading a file of verdicts as `tta-edit filter` does. The tests give both the same files.

const VERDICTS = ["good", "bad"];
const SEPARATORS = ",;\t|";
const HEADER_WITHIN = 50;

/** Unlike `file.text()`, this heeds the byte order mark of UTF-16. */
function textOf(file) {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result), onerror: () => reject(reader.error) });
    reader.readAsText(file);
  });
}

/** Each verdict's `id`, `verdict` and `digest`. Throws if any is faulty. */
async function readVerdicts(file) {
  const text = (await textOf(file)).replace(/\r\n?/g, "\n");
  const rows = /\.[ct]sv$/i.test(file.name) ? tableRows(text) : objects(text);
  const verdicts = [...rows].map(verdictOf);
  if (!verdicts.some(({ verdict }) => verdict)) throw new Error("it holds no verdict");
  return verdicts;
}

/** JSON Lines, or the same objects indented or in an array. */
function* objects(text) {
  let [depth, start] = [0, 0];
  for (const { 0: token, index: at } of text.matchAll(/"(?:[^"\\]|\\.)*"|[^\s,[\]]/g)) {
    if (!depth && token !== "{") throw new Error("it is neither JSON objects nor a .csv or .tsv file");
    if (token === "{" && !depth++) start = at;
    // Python writes a missing value as NaN, which `filter` takes for a blank.
    const withoutNaN = () => text.slice(start, at + 1).replace(/("(?:[^"\\]|\\.)*")|NaN|-?Infinity/g, (_, quoted) => quoted ?? "null");
    if (token === "}" && !--depth) yield JSON.parse(withoutNaN());
  }
  if (depth) throw new Error("its last object is cut off");
}

function cellsByRow(text, separator) {
  const cell = new RegExp(` *(?:"((?:[^"]|"")*)"|([^${separator}\\n]*))([${separator}\\n]|$)`, "gy");
  const rows = [[]];
  for (const [, quoted, bare, end] of text.matchAll(cell)) {
    rows.at(-1).push(quoted?.replaceAll('""', '"') ?? bare);
    if (end !== separator) rows.push([]);
  }
  return rows;
}

const fieldName = (name) => name.toLowerCase().replace(/^[\W_]+|[\W_]+$/g, "");

function tableRows(text) {
  const lines = text.split("\n");
  for (const separator of SEPARATORS) {
    for (const [at, line] of lines.slice(0, HEADER_WITHIN).entries()) {
      const [header] = cellsByRow(line, separator);
      if (!["id", "verdict"].every((name) => header.map(fieldName).includes(name))) continue;
      const body = cellsByRow(lines.slice(at + 1).join("\n"), separator).filter((cells) => cells.join("").trim());
      return body.map((cells) => Object.fromEntries(header.map((name, column) => [name, cells[column] ?? ""])));
    }
  }
  throw new Error("no row heads the columns id and verdict");
}

function verdictOf(fields) {
  const keyOf = (name) => (name in fields ? name : Object.keys(fields).find((key) => fieldName(key) === name));
  const keys = ["id", "verdict", "digest"].map(keyOf);
  const [id, word, digest] = keys.map((key) => String(fields[key] ?? ""));
  if (!id.trim() || !keys[1]) throw new Error("a line lacks an id or a verdict");
  const verdict = word.trim().toLowerCase();
  if (verdict && !VERDICTS.includes(verdict)) throw new Error(`the verdict on ${id} is "${word}", not good or bad`);
  return { id, verdict, digest: digest.trim().toLowerCase() };
}
