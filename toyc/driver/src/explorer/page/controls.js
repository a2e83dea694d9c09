// What the reader has chosen, and the mouse and keys that change it.

import { byId, firstVisible, page, reveal, rowOfElement, setPage, showListing } from "./panes.js";
import { highlight, selectionBeside, selectionOfToken } from "./pointing.js";

let sourcePane;
let current = 0;
let pinned = [];
let hovered = [];

const step = () => page.steps[current];
const light = (selection) => highlight(sourcePane, step(), selection);
const stepButtons = () => [...byId("steps").querySelectorAll("button")];

// A step's name, which outlasts changes to the list. A pass that runs again is `cse/2`.
function addressOf(step, index) {
  const run = page.steps.slice(0, index + 1).filter(({ name }) => name === step.name).length;
  return `#${encodeURIComponent(step.name)}${run > 1 ? `/${run}` : ""}`;
}

function goTo(index) {
  if (!page.steps[index]) return;
  show(index);
  // Reloading the page after recompiling then comes back to this step.
  history.replaceState(null, "", addressOf(step(), index));
}

// A program with an error may lack the step of the address, which is kept for when it is mended.
function followAddress() {
  const index = page.steps.map(addressOf).indexOf(location.hash);
  show(index >= 0 ? index : page.mistakes.length > 0 ? page.steps.length - 1 : 0);
}

function show(index) {
  current = index;
  stepButtons().forEach((button, each) => (button.ariaCurrent = each === index ? "step" : null));
  stepButtons()[index].scrollIntoView({ block: "nearest" });
  byId("previous").disabled = index === 0;
  byId("next").disabled = index === page.steps.length - 1;

  showListing(step());
  if (step().rows) byId("listing").scrollTop = 0;
  const listing = light(pinned.length > 0 ? pinned : hovered);
  reveal(listing.length > 0 ? listing : firstVisible(".added, .removed"));
}

function skipIdleSteps(direction) {
  let index = current + direction;
  while (page.steps[index]?.rows === null) index += direction;
  goTo(index);
}

function pin(selection) {
  pinned = selection;
  reveal(light(pinned));
  sourcePane.revealLit();
}

function toggleDiff() {
  byId("diff").ariaPressed = !document.body.classList.toggle("without-diff");
}

function toggleTheme() {
  const { style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
}

// Only the other pane scrolls, and not away from what is pinned.
function followMouse(pane, revealInOther, selectionAt) {
  const hover = (selection) => {
    if (selection.join() === hovered.join()) return;
    hovered = selection;
    const listing = light(hovered.length > 0 ? hovered : pinned);
    if (pinned.length === 0 && hovered.length > 0) revealInOther(listing);
  };
  // `mouseover` would also fire when a new step appears under a resting mouse.
  byId(pane).onmousemove = (event) => hover(selectionAt(event));
  byId(pane).onmouseleave = () => hover([]);
  byId(pane).onclick = (event) => {
    const selection = selectionAt(event);
    pinned = selection[0] === pinned[0] ? [] : selection;
    revealInOther(light(selection));
  };
}

const KEYS = {
  ArrowRight: (shift) => (shift ? skipIdleSteps(1) : goTo(current + 1)),
  ArrowLeft: (shift) => (shift ? skipIdleSteps(-1) : goTo(current - 1)),
  // A presenter's remote sends these two.
  PageDown: () => skipIdleSteps(1),
  PageUp: () => skipIdleSteps(-1),
  Home: () => goTo(0),
  End: () => goTo(page.steps.length - 1),
  n: () => pin(selectionBeside(step(), pinned, 1)),
  p: () => pin(selectionBeside(step(), pinned, -1)),
  Escape: () => pin([]),
  d: toggleDiff,
  t: toggleTheme,
};

// While the message has the focus, the keys that can scroll it do.
function scrollsMessages({ target, key }) {
  if (target !== byId("messages")) return false;
  if (/^Arrow(Left|Right)$/.test(key)) return target.scrollWidth > target.clientWidth;
  return /^(Page|Home|End)/.test(key) && target.scrollHeight > target.clientHeight;
}

function onKey(event) {
  if (scrollsMessages(event) || event.target.closest(".own-keys")) return;
  const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action(event.shiftKey);
}

// `pane` shows the source. It has `tokenAt(mouseEvent)`, `light(range, callers)` and `revealLit()`.
export function connect(pane) {
  sourcePane = pane;
  onkeydown = onKey;
  onhashchange = followAddress;
  // The listing keeps the focus, so that the up and down arrows go on scrolling it.
  onmousedown = (event) => event.target.closest("button") && event.preventDefault();
  byId("previous").onclick = () => goTo(current - 1);
  byId("next").onclick = () => goTo(current + 1);
  byId("diff").onclick = toggleDiff;
  byId("theme").onclick = toggleTheme;
  followMouse("source", reveal, (event) => selectionOfToken(step(), pane.tokenAt(event)));
  followMouse("listing", pane.revealLit, ({ target }) => rowOfElement.get(target.closest(".line"))?.places ?? []);
}

export function showPage(data) {
  const [before, { scrollTop }] = [page && step().name, byId("listing")];
  pinned = hovered = [];
  setPage(data);
  stepButtons().forEach((button, index) => (button.onclick = () => goTo(index)));
  followAddress();
  if (step().name === before) byId("listing").scrollTop = scrollTop;
}
