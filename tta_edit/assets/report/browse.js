// Filters and pages.

const PARAGRAPHS_A_PAGE = 10;
let groups = [];
let page = 1;
/** The cards on show, by their copies' numbers, and the one that the keys act on. */
let shown = new Map();
let currentCard;
/** By the number of each copy that the filters found, its `fit` to the words searched for. */
let fits = new Map();
// Unpacking takes time, so work that a later click has overtaken must stop.
let latestFilter = 0;
let latestPage = 0;

async function applyFilters(wantedPage = 1) {
  const turn = ++latestFilter;
  byId("cards").ariaBusy = true;
  writeAddress(wantedPage);
  const { show, kind, guard, label, mark } = filters;
  const tags = [show.value !== "all" && show.value, ...[kind, guard, label].map(({ name, value }) => value && `${name}:${value}`)];
  const found = await search(tagged(tags.filter(Boolean)), filters.find.value, () => turn !== latestFilter);
  if (turn !== latestFilter) return;
  fits = found;
  underReview = VERDICTS.includes(mark.value) ? [] : [...fits.keys()];
  const numbers = [...fits.keys()].filter((number) => !mark.value || (marks.get(number) ?? "none") === mark.value);
  const asksIt = (group) => group.some((number) => fits.get(number) >= 1);
  groups = byParagraph(numbers).sort((first, second) => asksIt(second) - asksIt(first));
  const { scope } = show.selectedOptions[0].dataset;
  byId("status").textContent = `${counted(numbers.length, "question")} on ${counted(groups.length, "paragraph")}${scope ? `, ${scope}` : ""}.`;
  byId("widen").hidden = !scope || !["sample", "read"].includes(show.value);
  byId("clear").hidden = !changedFields().length;
  await showPage(wantedPage);
  if (turn !== latestFilter) return;
  byId("cards").ariaBusy = false;
}

function openBestFits(cards) {
  for (const one of cards) {
    const own = one.numbers.map((number) => fits.get(number));
    const best = own.indexOf(own.reduce((first, second) => Math.max(first, second)));
    if (own[best] > own[one.chosen]) one.choose(best);
  }
  makeCurrent(cards[0]);
}

const pageCount = () => Math.max(1, Math.ceil(groups.length / PARAGRAPHS_A_PAGE));

async function showPage(wanted) {
  const turn = ++latestPage;
  page = byId("page").value = Math.min(pageCount(), Math.max(1, Math.floor(wanted) || 1));
  const [read, cards, showRemoved] = [copyReader(), new Map(), Boolean(filters.guard.value)];
  for (const numbers of groups.slice((page - 1) * PARAGRAPHS_A_PAGE, page * PARAGRAPHS_A_PAGE)) {
    const key = `${showRemoved} ${numbers}`;
    cards.set(key, shown.get(key) ?? card(numbers, await Promise.all(numbers.map(read)), showRemoved));
  }
  if (turn !== latestPage) return;
  placeCards(cards);
  if (filters.find.value) openBestFits([...cards.values()]);
  byId("pages").textContent = commas(pageCount());
  byId("pager").hidden = pageCount() === 1;
  byId("previous").disabled = page === 1;
  byId("next").disabled = page === pageCount();
  writeAddress(page);
}

/** A card that stays is not touched, or a click that has begun on it would be lost. */
function placeCards(cards) {
  for (const [key, old] of shown) if (cards.get(key) !== old) old.node.remove();
  shown = cards;
  const list = [...cards.values()];
  list.forEach(({ node }, at) => {
    const there = byId("cards").children[at] ?? null;
    if (node !== there) byId("cards").insertBefore(node, there);
  });
  makeCurrent(list.includes(currentCard) ? currentCard : list[0]);
  showMarks();
}

function makeCurrent(chosen) {
  currentCard = chosen;
  for (const one of shown.values()) one.node.ariaCurrent = one === chosen ? "true" : null;
}

async function turnPage(wanted) {
  await showPage(wanted);
  byId("filters").scrollIntoView();
}

function followAddress() {
  applyFilters(readAddress());
  // The browser has gone to where the tab's section stood while the others were above it.
  scrollTo(0, 0);
}

function setFilters(values) {
  for (const [field, value] of values) field.value = value;
  applyFilters();
}

// Not "change": a text field sends that as a click takes the focus from it.
byId("filters").addEventListener("input", () => applyFilters());
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("clear").addEventListener("click", () => setFilters(fields.map((field) => [field, usualValue(field)])));
byId("widen").addEventListener("click", () => setFilters([[filters.show, "all"]]));
byId("previous").addEventListener("click", () => turnPage(page - 1));
byId("next").addEventListener("click", () => turnPage(page + 1));
byId("page").addEventListener("change", ({ target }) => turnPage(Number(target.value)));
for (const name of ["focusin", "pointerdown"]) {
  byId("cards").addEventListener(name, ({ target }) => {
    makeCurrent([...shown.values()].find(({ node }) => node.contains(target)) ?? currentCard);
  });
}
addEventListener("hashchange", followAddress);
followAddress();
