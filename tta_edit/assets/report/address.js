// The tab, the filters and the page live in the address, as in #paragraphs?show=all&find=mill&page=2.

const filters = byId("filters").elements;
const fields = [...filters].filter((field) => field.name);
const tabs = [...document.querySelectorAll("nav a")];

const usualValue = (field) => field.options?.[0].value ?? "";
const changedFields = () => fields.filter((field) => field.value !== usualValue(field));
/** That list shrinks as it is marked, so an old page number would skip copies. */
const reviewsUnmarked = () => filters.mark.value === "none";

/** Sets the tab and the filters, and gives the page. */
function readAddress() {
  const [name, ...query] = location.hash.slice(1).split("?");
  const given = new URLSearchParams(query.join("?"));
  const current = tabs.find((tab) => tab.dataset.tab === name) ?? tabs[0];
  for (const tab of tabs) {
    tab.ariaCurrent = tab === current ? "page" : null;
    byId(tab.dataset.tab).hidden = tab !== current;
  }
  for (const field of fields) {
    field.value = given.get(field.name) ?? usualValue(field);
    if (field.selectedIndex < 0) field.value = usualValue(field);
  }
  return reviewsUnmarked() ? 1 : Number(given.get("page"));
}

/** The tabs' links carry the filters too, so that a look at another tab loses nothing. */
function writeAddress(page) {
  const query = new URLSearchParams(changedFields().map((field) => [field.name, field.value]));
  if (page > 1 && !reviewsUnmarked()) query.set("page", page);
  for (const tab of tabs) tab.href = `#${tab.dataset.tab}${`${query}` && `?${query}`}`;
  const { hash } = tabs.find((tab) => tab.ariaCurrent);
  if (hash !== (location.hash || "#paragraphs")) history.replaceState(null, "", hash);
}
