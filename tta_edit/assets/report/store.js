// The copies lie in gzipped chunks, and only those on show are unpacked.

const byId = (id) => document.getElementById(id);
const commas = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${commas(number)} ${noun}${number === 1 ? "" : "s"}`;

function unpack(id) {
  const packed = atob(byId(id).textContent);
  const bytes = new Uint8Array(packed.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = packed.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

const index = await unpack("index");

/** Gives a function from a copy's number to the copy. Ask in order: it keeps only the last chunk. */
function copyReader() {
  let open, copies;
  return async (number) => {
    const chunk = Math.floor(number / index.chunkSize);
    if (chunk !== open) [open, copies] = [chunk, unpack(`chunk-${chunk}`)];
    return (await copies)[number % index.chunkSize];
  };
}

/** The numbers of the copies that have all of these tags. */
function tagged(tags) {
  const fits = index.tagSets.map((set) => tags.every((tag) => set.includes(tag)));
  return [...index.tags.keys()].filter((number) => fits[index.tags[number]]);
}

/** Numbers of copies, in a list for each paragraph. */
function byParagraph(numbers) {
  const groups = [];
  for (const number of numbers) {
    const last = groups.at(-1);
    if (last && index.paragraphs[last[0]] === index.paragraphs[number]) last.push(number);
    else groups.push([number]);
  }
  return groups;
}
