// Links the source with the listing. A selection is a list of places, as a row has them: an
// expression, and then the calls that it was inlined through and the expressions merged with it.

const placesIn = (steps) => [
  ...new Set(steps.flatMap((step) => step.rows ?? []).flatMap((row) => row.places ?? [])),
];
// A variable has a node but never an op, so in the IR it stands for the expression around it.
const placesOfNodes = placesIn(page.steps.filter((step) => step.syntax === "ast"));
const placesOfOps = placesIn(page.steps.filter((step) => step.syntax !== "ast"));
const pointablePlaces = (step) => (step.syntax === "ast" ? placesOfNodes : placesOfOps);

const contains = (outer, inner) => outer.start <= inner.start && inner.end <= outer.end;
const size = (place) => page.places[place].end - page.places[place].start;

function smallestPlaceAround(step, range) {
  const around = pointablePlaces(step).filter((place) => contains(page.places[place], range));
  return around.sort((a, b) => size(a) - size(b))[0];
}

// Beside every expression, a token stands for the largest one on its line.
function selectionOfToken(step, token) {
  if (!token || token.kind === "comment") return [];
  const onLine = pointablePlaces(step).filter((place) => contains(token.line, page.places[place]));
  const place = smallestPlaceAround(step, token) ?? onLine.sort((a, b) => size(b) - size(a))[0];
  return place === undefined ? [] : [place];
}

// The expression `direction` places on in the order of the source, going round at its ends.
function selectionBeside(step, [place], direction) {
  const byPosition = (a, b) => page.places[a].start - page.places[b].start || size(b) - size(a);
  const order = pointablePlaces(step).toSorted(byPosition);
  const index = order.indexOf(place);
  const next = index < 0 ? Math.min(direction, 0) : (index + direction) % order.length;
  return order.length > 0 ? [order.at(next)] : [];
}

// Returns what is worth scrolling to in each pane.
function highlight(step, [selected, ...calls]) {
  for (const lit of document.querySelectorAll(".lit, .caller")) lit.classList.remove("lit", "caller");
  if (selected === undefined) {
    byId("status").textContent = "Point at the source or at an op. Click to keep it lit from step to step.";
    return { source: [], listing: [] };
  }
  const place = smallestPlaceAround(step, page.places[selected]) ?? selected;
  const tokensOf = (place) => sourceTokens.filter((token) => overlap(page.places[place], token));
  const tokens = tokensOf(place);
  const lines = [...rowOfElement].filter(([, row]) => row.places?.includes(place));
  for (const token of calls.flatMap(tokensOf)) token.element.classList.add("caller");
  for (const token of tokens) token.element.classList.add("lit");
  for (const [line] of lines) line.classList.add("lit");

  const surviving = lines.filter(([, row]) => survives(row));
  const quoted = tokens.slice(0, 100).map((token) => token.element.textContent).join("");
  byId("status").replaceChildren(
    element("code", "", quoted || "source that is left out"),
    element("span", "", describeCount(step, surviving.length)),
  );
  const listing = (surviving.length > 0 ? surviving : lines).map(([line]) => line);
  return { source: tokens.slice(0, 1).map((token) => token.element), listing };
}

function describeCount(step, lines) {
  if (lines > 0) return `has ${counted(lines, "line")} here`;
  return step.isCut ? "has none of the lines that are shown" : "has no line here";
}
