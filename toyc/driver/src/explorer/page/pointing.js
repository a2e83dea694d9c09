// Links the source with the listing. A selection is a list of places, as a row has them: an
// expression, and then the calls that it was inlined through and the expressions merged with it.

import { byId, element, page, rowOfElement, survives } from "./panes.js";
import { counted } from "./syntax.js";

const placesOfStep = new WeakMap();

// A variable has a node but never an op, so in the IR it stands for the expression around it.
function pointablePlaces(step) {
  if (!placesOfStep.has(step)) {
    const alike = page.steps.filter((other) => (other.syntax === "ast") === (step.syntax === "ast"));
    const rows = alike.flatMap((other) => other.rows ?? []);
    placesOfStep.set(step, [...new Set(rows.flatMap((row) => row.places ?? []))]);
  }
  return placesOfStep.get(step);
}

const contains = (outer, inner) => outer.start <= inner.start && inner.end <= outer.end;
const size = (place) => page.places[place].end - page.places[place].start;

function smallestPlaceAround(step, range) {
  const around = pointablePlaces(step).filter((place) => contains(page.places[place], range));
  return around.sort((a, b) => size(a) - size(b))[0];
}

// Beside every expression, a token stands for the largest one on its line.
export function selectionOfToken(step, token) {
  if (!token || token.kind === "comment") return [];
  const onLine = pointablePlaces(step).filter((place) => contains(token.line, page.places[place]));
  const place = smallestPlaceAround(step, token) ?? onLine.sort((a, b) => size(b) - size(a))[0];
  return place === undefined ? [] : [place];
}

// The expression `direction` places on in the order of the source, going round at its ends.
export function selectionBeside(step, [place], direction) {
  const byPosition = (a, b) => page.places[a].start - page.places[b].start || size(b) - size(a);
  const order = pointablePlaces(step).toSorted(byPosition);
  const index = order.indexOf(place);
  const next = index < 0 ? Math.min(direction, 0) : (index + direction) % order.length;
  return order.length > 0 ? [order.at(next)] : [];
}

// Returns the lines of the listing that are worth scrolling to.
export function highlight(sourcePane, step, [selected, ...calls]) {
  for (const lit of byId("listing").querySelectorAll(".lit")) lit.classList.remove("lit");
  if (selected === undefined) {
    sourcePane.light(undefined, []);
    byId("status").textContent = "Point at the source or at an op. Click to keep it lit from step to step.";
    return [];
  }
  const place = smallestPlaceAround(step, page.places[selected]) ?? selected;
  const quoted = sourcePane.light(page.places[place], calls.map((call) => page.places[call]));
  const lines = [...rowOfElement].filter(([, row]) => row.places?.includes(place));
  for (const [line] of lines) line.classList.add("lit");

  const surviving = lines.filter(([, row]) => survives(row));
  byId("status").replaceChildren(
    element("code", "", quoted || "source that is left out"),
    element("span", "", describeCount(step, surviving.length)),
  );
  return (surviving.length > 0 ? surviving : lines).map(([line]) => line);
}

function describeCount(step, lines) {
  if (lines > 0) return `has ${counted(lines, "line")} here`;
  return step.isCut ? "has none of the lines that are shown" : "has no line here";
}
