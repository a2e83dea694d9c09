// Fills the panes from the compiler's data. Text only ever goes in as text, never as markup.

import { counted, tokenize } from "./syntax.js";

export const byId = (id) => document.getElementById(id);

// What the compiler said of the program. The playground replaces it after each edit.
export let page;

// A longer run of removed lines is folded, so that what replaced it stays in sight.
const MAX_OPEN_REMOVAL = 12;
const SHOWN_OF_FOLDED_REMOVAL = 3;
const MAX_SCROLLS_TRIED = 200;
// What would be invisible, or would reorder the text around it.
const UNPRINTABLE = /(?!\t)[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

// The row of the data that each line of the listing shows.
export const rowOfElement = new Map();

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export const overlap = (a, b) => a.start < b.end && b.start < a.end;
export const survives = (row) => row.change !== "removed";

const printable = (token) => token.text.replace(UNPRINTABLE, "\ufffd");
export const tokenElement = (token) => element("span", token.kind, printable(token));

export function lineElement(text, children) {
  const line = element("div", "line", ...children);
  line.normalize();
  line.style.setProperty("--indent", text.search(/[^ ]|$/));
  return line;
}

export function cutNote({ isCut }, rows) {
  const shown = counted(rows.filter(survives).length, "line");
  return isCut ? `Only ${shown} are shown.` : "";
}

export function setPage(data) {
  page = data;
  if (page.steps.length === 0) {
    page.steps.push({ name: "Source", summary: "the compiler got no further", rows: [] });
  }
  byId("messages").textContent = page.messages;
  byId("messages").classList.toggle("failed", page.mistakes.length > 0);
  showStepList();
}

function showStepList() {
  byId("steps").replaceChildren();
  for (const step of page.steps) {
    const button = element("button", step.rows ? "step" : "step idle", element("span", "name", step.name));
    const count = (change) => step.rows?.filter((row) => row.change === change).length;
    if (count("added")) button.append(element("ins", "", `+${count("added")}`));
    if (count("removed")) button.append(element("del", "", `−${count("removed")}`));
    if (!step.rows) button.append(element("small", "", isPartial(step) ? "none shown" : "no change"));
    byId("steps").append(button);
  }
  if (page.mistakes.length > 0) {
    byId("steps").append(element("p", "step failed", `✗ ${page.failedPass ?? "error"}`));
  }
}

// A pass that changed nothing has no rows of its own, and shows those before it.
function rowsOf(step) {
  if (step.rows) return step.rows;
  const before = rowsOf(page.steps[page.steps.indexOf(step) - 1]);
  return before.filter(survives).map(({ change, edits, ...line }) => line);
}

const isPartial = (step) => step.isCut || rowsOf(step).some((row) => row.gap);

export function showListing(step) {
  const rows = rowsOf(step);
  const verdict = isPartial(step) ? "changed nothing that is shown" : "changed nothing";
  byId("step-name").textContent = step.name;
  byId("step-summary").replaceChildren(step.rows ? "" : element("b", "", verdict), step.summary);
  byId("listing-note").textContent = cutNote(step, rows);

  rowOfElement.clear();
  const lines = runsOf(rows).flatMap((run) => runElements(run, step.syntax));
  byId("listing").replaceChildren(...lines);
}

// Groups neighbours that have the same change.
function runsOf(rows) {
  const runs = [];
  for (const row of rows) {
    if (runs.length === 0 || runs.at(-1)[0].change !== row.change) runs.push([]);
    runs.at(-1).push(row);
  }
  return runs;
}

function runElements(run, syntax) {
  const elements = (rows) => rows.map((row) => rowElement(row, syntax));
  if (survives(run[0]) || run.length <= MAX_OPEN_REMOVAL) return elements(run);

  const folded = run.slice(SHOWN_OF_FOLDED_REMOVAL);
  const fold = element("button", "fold removed", `Show ${counted(folded.length, "more removed line")}`);
  fold.onclick = () => fold.replaceWith(...elements(folded));
  return [...elements(run.slice(0, SHOWN_OF_FOLDED_REMOVAL)), fold];
}

function rowElement(row, syntax) {
  const isIndent = (token) => token.start === 0 && !token.text.trim();
  const children = tokenize(row, syntax, 0).map((token) => {
    const isEdited = !isIndent(token) && row.edits?.some((edit) => overlap(edit, token));
    const shown = token.kind === "plain" ? printable(token) : tokenElement(token);
    return isEdited ? element("mark", "", shown) : shown;
  });
  const line = lineElement(row.text, children);
  if (row.change) line.classList.add(row.change);
  rowOfElement.set(line, row);
  return line;
}

const isVisible = (target) => target.checkVisibility();
export const firstVisible = (selector) => [...document.querySelectorAll(selector)].filter(isVisible).slice(0, 1);

// Scrolls a pane to where most of `targets` are in sight, unless as many are already.
export function reveal(targets) {
  const pane = targets[0]?.closest(".code");
  if (!pane) return;
  const { top: paneTop, height } = pane.getBoundingClientRect();
  const tops = targets.filter(isVisible).map((target) => target.getBoundingClientRect().top - paneTop);
  const margin = height / 10;
  const inSight = (scroll) => tops.filter((top) => scroll <= top && top < scroll + height - margin).length;
  const scrolls = [0, ...tops.slice(0, MAX_SCROLLS_TRIED).map((top) => top - margin)];
  pane.scrollTop += scrolls.reduce((best, scroll) => (inSight(scroll) > inSight(best) ? scroll : best));
}
