// Finding words, whatever their order, capitals, accents and punctuation.

const plain = (text) => text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "");
/** The copies that the last search ruled out. Typing on can only add to them. */
let searched = { query: "", misses: new Set() };

/** A pattern for each word. Punctuation inside one may stand for a space: "twenty-five" finds "twenty five". */
function patternsOf(query) {
  const words = query.split(/\s+/).map((word) => word.split(/\p{P}/u).filter(Boolean));
  const escaped = (part) => part.replace(/[$+^|]/g, "\\$&");
  return words.filter((parts) => parts.length).map((parts) => new RegExp(parts.map(escaped).join(" *")));
}

/** The share of the patterns that these texts hold. */
function shareIn(texts, patterns) {
  const text = plain(texts.join("\n")).replace(/\p{P}/gu, "");
  return patterns.filter((pattern) => pattern.test(text)).length / patterns.length;
}

/** Null if the copy lacks a word, and 1 or more if its question or id has them all. Its answers break ties. */
function fit(copy, patterns) {
  const asked = [copy.id, copy.question];
  if (shareIn([...asked, ...copy.answers, copy.runs.map((run) => run.text).join(""), copy.source], patterns) < 1) return null;
  return shareIn(asked, patterns) + shareIn(copy.answers, patterns) / (patterns.length + 1);
}

/** The copies that have the words, each with its fit. Gives nothing if it was overtaken. */
async function search(numbers, typed, isOvertaken) {
  const query = plain(typed);
  const patterns = patternsOf(query);
  if (!patterns.length) return new Map(numbers.map((number) => [number, 0]));
  searched = { query, misses: new Set(query.startsWith(searched.query) ? searched.misses : []) };
  const [read, { misses }, found] = [copyReader(), searched, new Map()];
  for (const [done, number] of numbers.entries()) {
    if (done % 1000 === 999) byId("status").textContent = `Searching… ${Math.floor((100 * done) / numbers.length)}%`;
    const own = misses.has(number) ? null : fit(await read(number), patterns);
    if (own === null) misses.add(number);
    else found.set(number, own);
    if (isOvertaken()) return;
  }
  return found;
}
