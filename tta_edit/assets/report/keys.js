// Reviewing by keyboard.

const STEPS = { j: 1, k: -1 };
const KEY_VERDICTS = { g: "good", b: "bad", u: "" };
// A page takes time to turn, and a key that is pressed meanwhile is meant for the next one.
let lastKey = Promise.resolve();

/** Whether its question can be read. */
function isInView({ node }) {
  const { top, bottom } = node.querySelector("header").getBoundingClientRect();
  return (top + bottom) / 2 > 0 && (top + bottom) / 2 < byId("review").getBoundingClientRect().top;
}

function goTo(target, at) {
  if (at !== target.chosen) target.choose(at);
  makeCurrent(target);
  target.node.focus({ preventScroll: true });
  target.node.scrollIntoView();
}

async function step(by) {
  const at = currentCard.chosen + by;
  if (at in currentCard.numbers) return goTo(currentCard, at);
  let cards = [...shown.values()];
  let next = cards[cards.indexOf(currentCard) + by];
  if (!next && page + by >= 1 && page + by <= pageCount()) {
    await showPage(page + by);
    cards = [...shown.values()];
    next = cards.at(by > 0 ? 0 : -1);
  }
  if (next) goTo(next, by > 0 ? 0 : next.numbers.length - 1);
  else if (by > 0 && reviewsUnmarked() && unmarkedCount()) {
    // Back to the copies that were passed over.
    await applyFilters();
    const [first] = shown.values();
    if (first) goTo(first, 0);
  }
}

async function act(key) {
  if (!currentCard) return;
  if (!isInView(currentCard)) {
    // Nobody means to mark a copy that they have scrolled away from.
    const visible = [...shown.values()].find(isInView) ?? currentCard;
    return goTo(visible, visible.chosen);
  }
  if (key in STEPS) return step(STEPS[key]);
  keepMark(currentCard.numbers[currentCard.chosen], KEY_VERDICTS[key]);
  showMarks();
  if (KEY_VERDICTS[key]) await step(1);
}

addEventListener("keydown", (event) => {
  const [key, { target }] = [event.key?.toLowerCase(), event];
  if (byId("paragraphs").hidden || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "enter" && target === filters.find && currentCard) return goTo(currentCard, currentCard.chosen);
  if (target.matches("input")) return;
  // In a list, "g" and "b" choose an option. A key that is held down marks one copy only.
  const isVerdict = key in KEY_VERDICTS && !target.matches("select") && !event.repeat;
  if (key === "/") filters.find.select();
  else if (key in STEPS || isVerdict) lastKey = lastKey.then(() => act(key));
  else return;
  event.preventDefault();
});
