// Colours the editor with the explorer's tokens, so that the source looks the same on both pages.

import { Decoration, EditorView } from "@codemirror/view";
import { tokenize } from "../../driver/src/explorer/page/syntax.js";

/** A longer line is data, and is coloured only this far. */
const MAX_COLOURED_COLUMNS = 2000;

export function colours(syntax: "toy" | "mlir") {
  return EditorView.decorations.of(({ state: { doc }, viewport }) => {
    const marks = [];
    for (let next = viewport.from; next <= viewport.to; ) {
      const line = doc.lineAt(next);
      let from = line.from;
      for (const { kind, text } of tokenize(
        { text: line.text.slice(0, MAX_COLOURED_COLUMNS) },
        syntax,
        0,
      )) {
        if (kind !== "plain")
          marks.push(Decoration.mark({ class: kind }).range(from, from + text.length));
        from += text.length;
      }
      next = line.to + 1;
    }
    return Decoration.set(marks);
  });
}
