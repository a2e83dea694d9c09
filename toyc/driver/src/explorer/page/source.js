// The source pane of a page that `-emit=html` wrote. The playground has an editor in its place.

import { byId, cutNote, firstVisible, lineElement, overlap, page, reveal, tokenElement } from "./panes.js";
import { tokenize } from "./syntax.js";

const MAX_QUOTED_TOKENS = 100;

const sourceTokens = [];

// An error about something missing points just past a token.
const isMistake = (token) => page.mistakes.some((at) => overlap(at, token) || at.end === token.end);

export function showSource() {
  const { name, rows, syntax } = page.source;
  document.title = `${name} · toyc`;
  byId("file").textContent = byId("file").title = name;
  byId("flags").textContent = page.flags;
  byId("source-note").textContent = cutNote(page.source, rows);
  byId("source").style.setProperty("--digits", String(rows.length).length);

  let start = 0;
  for (const row of rows) {
    const tokens = tokenize(row, syntax, start);
    const line = { start, end: tokens.at(-1)?.end ?? start };
    for (const token of tokens) {
      Object.assign(token, { line, element: tokenElement(token) });
      token.element.classList.toggle("mistake", isMistake(token));
      sourceTokens.push(token);
    }
    byId("source").append(lineElement(row.text, tokens.map((token) => token.element)));
    start = line.end + 1;
  }
}

const tokensIn = (range) => sourceTokens.filter((token) => overlap(range, token));

export const fixedSource = {
  tokenAt: ({ target }) => sourceTokens.find((token) => token.element === target),

  light(range, callers) {
    const tokens = range ? tokensIn(range) : [];
    for (const lit of byId("source").querySelectorAll(".lit, .caller")) lit.classList.remove("lit", "caller");
    for (const token of callers.flatMap(tokensIn)) token.element.classList.add("caller");
    for (const token of tokens) token.element.classList.add("lit");
    return tokens.slice(0, MAX_QUOTED_TOKENS).map((token) => token.element.textContent).join("");
  },

  revealLit: () => reveal(firstVisible("#source .lit")),
};
