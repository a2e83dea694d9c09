// The editor, which stands where the explorer has its source pane.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Compartment, EditorState, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { assistance } from "./assist.ts";
import { colours } from "./colours.ts";
import { rangeFromBytes, toBytes } from "./offsets.ts";
import type { ByteRange, Mark } from "./protocol.ts";

const MAX_QUOTED_LENGTH = 300;

const setLights = StateEffect.define<DecorationSet>();
const lights = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(old, { effects, docChanged }) {
    return (
      effects.find((effect) => effect.is(setLights))?.value ?? (docChanged ? Decoration.none : old)
    );
  },
  provide: (field) => EditorView.decorations.from(field),
});

export class Editor {
  readonly #view: EditorView;
  readonly #language = new Compartment();

  constructor(parent: HTMLElement, text: string, actions: { edit(): void; run(): void }) {
    const run = () => {
      actions.run();
      return true;
    };
    const extensions = [
      this.#language.of([]),
      lights,
      lineNumbers(),
      history(),
      highlightSpecialChars(),
      bracketMatching(),
      closeBrackets(),
      keymap.of([{ key: "Mod-Enter", run }]),
      keymap.of([
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
        ...searchKeymap,
        ...lintKeymap,
      ]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Program" }),
      EditorView.updateListener.of(({ docChanged }) => docChanged && actions.edit()),
    ];
    this.#view = new EditorView({ parent, doc: text, extensions });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** Undo brings back what was there. */
  replaceText(insert: string) {
    const changes = { from: 0, to: this.#view.state.doc.length, insert };
    this.#view.dispatch({
      changes,
      selection: { anchor: 0 },
      scrollIntoView: true,
      annotations: isolateHistory.of("full"),
    });
  }

  setLanguage(isMlir: boolean) {
    const comments = EditorState.languageData.of(() => [
      { commentTokens: { line: isMlir ? "//" : "#" } },
    ]);
    const language = isMlir ? colours("mlir") : [colours("toy"), assistance()];
    this.#view.dispatch({ effects: this.#language.reconfigure([comments, language]) });
  }

  showMarks(marks: Mark[]) {
    const { state } = this.#view;
    this.#view.dispatch(
      setDiagnostics(
        state,
        marks.map((mark) => ({ ...mark, ...rangeFromBytes(state.doc, mark) })),
      ),
    );
  }

  // The explorer's controls call the next three.

  tokenAt({ clientX: x, clientY: y, target }: MouseEvent) {
    if (!(target as Element).closest(".cm-line")) return undefined;
    const { doc } = this.#view.state;
    const { pos, assoc } = this.#view.posAndSideAtCoords({ x, y }, false);
    const line = doc.lineAt(pos);
    const start = toBytes(doc, assoc < 0 ? Math.max(pos - 1, line.from) : pos);
    return {
      start,
      end: start + 1,
      line: { start: toBytes(doc, line.from), end: toBytes(doc, line.to) },
    };
  }

  readonly light = (range: ByteRange | undefined, callers: ByteRange[]): string => {
    const { doc } = this.#view.state;
    const mark = (name: string, bytes: ByteRange) => {
      const { from, to } = rangeFromBytes(doc, bytes);
      return from < to ? [Decoration.mark({ class: name }).range(from, to)] : [];
    };
    const lit = range ? mark("lit", range) : [];
    const all = [...lit, ...callers.flatMap((caller) => mark("caller", caller))];
    this.#view.dispatch({ effects: setLights.of(Decoration.set(all, true)) });
    return lit
      .map(({ from, to }) => doc.sliceString(from, Math.min(to, from + MAX_QUOTED_LENGTH)))
      .join("");
  };

  readonly revealLit = () => {
    this.#view.state.field(lights).between(0, Infinity, (from, _, { spec }) => {
      if (spec.class === "lit") this.#view.dispatch({ effects: EditorView.scrollIntoView(from) });
    });
  };
}
