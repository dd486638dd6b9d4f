// Tabs, filters and pages.

const PARAGRAPHS_A_PAGE = 10;
const filters = byId("filters").elements;
let groups = [];
let summary = "";
// Unpacking takes time, so work that a later click has overtaken must stop.
let latestFilter = 0;
let latestPage = 0;

const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

async function applyFilters() {
  const turn = ++latestFilter;
  const words = filters.find.value.trim().toLowerCase();
  let numbers = tagged([filters.show, filters.kind, filters.guard].map((field) => field.value).filter(Boolean));
  if (words) {
    const [read, found] = [copyReader(), []];
    for (const [done, number] of numbers.entries()) {
      if (done % 5000 === 0) byId("status").textContent = `Searching… ${Math.floor((100 * done) / numbers.length)}%`;
      if (mentions(await read(number), words)) found.push(number);
      if (turn !== latestFilter) return;
    }
    numbers = found;
  }
  groups = byParagraph(numbers);
  summary = `${counted(numbers.length, "question")} on ${counted(groups.length, "paragraph")}`;
  if (!numbers.length && filters.show.value) summary += ": try showing all copies";
  await showPage(1);
}

async function showPage(wanted) {
  const turn = ++latestPage;
  const pages = Math.max(1, Math.ceil(groups.length / PARAGRAPHS_A_PAGE));
  const page = Math.min(pages, Math.max(1, Math.floor(wanted) || 1));
  byId("page").value = page;
  const [read, cards] = [copyReader(), []];
  for (const numbers of groups.slice((page - 1) * PARAGRAPHS_A_PAGE, page * PARAGRAPHS_A_PAGE)) {
    cards.push(card(await Promise.all(numbers.map(read)), Boolean(filters.guard.value)));
  }
  if (turn !== latestPage) return;
  byId("cards").replaceChildren(...cards);
  byId("status").textContent = summary;
  byId("pages").textContent = pages.toLocaleString("en");
  byId("pager").hidden = pages === 1;
  byId("previous").disabled = page === 1;
  byId("next").disabled = page === pages;
}

async function turnPage(by) {
  await showPage(Number(byId("page").value) + by);
  byId("filters").scrollIntoView();
}

function showTab() {
  const links = [...document.querySelectorAll("nav a")];
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) {
    link.ariaCurrent = link === current ? "page" : null;
    byId(link.hash.slice(1)).hidden = link !== current;
  }
}

for (const link of document.querySelectorAll("a[data-show], a[data-guard]")) {
  link.addEventListener("click", () => {
    for (const field of filters) field.value = link.dataset[field.name] ?? "";
    applyFilters();
  });
}
byId("filters").addEventListener("change", applyFilters);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
filters.find.addEventListener("input", () => filters.find.value || applyFilters());
byId("previous").addEventListener("click", () => turnPage(-1));
byId("next").addEventListener("click", () => turnPage(1));
byId("page").addEventListener("change", () => turnPage(0));
addEventListener("hashchange", showTab);
showTab();
applyFilters();
