// Shape hints, hover and completion for Toy. The compiler works them out; this only shows them.

import { autocompletion, type CompletionContext } from "@codemirror/autocomplete";
import { type Extension, StateEffect, StateField, type Text } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  hoverTooltip,
  ViewPlugin,
  WidgetType,
} from "@codemirror/view";
import { Compiler } from "./compiler.ts";
import { make } from "./dom.ts";
import { files } from "./files.ts";
import { fromBytes, rangeFromBytes, toBytes } from "./offsets.ts";

// Each has its own worker, so that a question cancels no hints, and neither delays the steps.
const [hinter, answerer] = [new Compiler(), new Compiler()];

const questionAt = (doc: Text, position: number) => ({
  text: doc.toString(),
  offset: toBytes(doc, position),
});

/** The documentation's only Markdown is code between backticks. */
function documentation(markdown: string | null): HTMLElement {
  const parts = (markdown ?? "")
    .split(/`+(?:toy\n)?/)
    .map((part, index) => (index % 2 ? make("code", {}, part) : part));
  return make("div", { className: "documentation" }, ...parts);
}

class ShapeHint extends WidgetType {
  readonly shapes: string;

  constructor(shapes: string) {
    super();
    this.shapes = shapes;
  }

  override eq(other: ShapeHint) {
    return other.shapes === this.shapes;
  }

  toDOM() {
    return make("span", { className: "hint" }, `: ${this.shapes}`);
  }
}

const setHints = StateEffect.define<DecorationSet>();
const hints = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (old, { effects, changes }) =>
    effects.find((effect) => effect.is(setHints))?.value ?? old.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

async function refreshHints(view: EditorView) {
  const { doc } = view.state;
  const outcome = await hinter.ask("hints", { text: doc.toString() }, files);
  if (outcome.kind === "cancelled") return;
  const widgets = (outcome.kind === "replied" ? outcome.reply : []).map(({ offset, shapes }) =>
    Decoration.widget({ widget: new ShapeHint(shapes), side: 1 }).range(fromBytes(doc, offset)),
  );
  view.dispatch({ effects: setHints.of(Decoration.set(widgets, true)) });
}

/** A plugin is made anew whenever the page calls this, as it does when the files change. */
function keepHintsFresh() {
  return ViewPlugin.define((view) => {
    refreshHints(view);
    return { update: ({ docChanged }) => docChanged && refreshHints(view) };
  });
}

const hover = hoverTooltip(
  async ({ state: { doc } }, position, side) => {
    const outcome = await answerer.ask(
      "hover",
      questionAt(doc, side < 0 ? position - 1 : position),
      files,
    );
    if (outcome.kind !== "replied" || !outcome.reply) return null;
    const { from, to } = rangeFromBytes(doc, outcome.reply.span);
    const dom = make(
      "div",
      { className: "hover" },
      make("code", {}, outcome.reply.code ?? ""),
      documentation(outcome.reply.documentation),
    );
    return { pos: from, end: to, above: true, create: () => ({ dom }) };
  },
  { hideOnChange: true },
);

async function complete(context: CompletionContext) {
  if (!context.explicit && !context.matchBefore(/\b[A-Za-z_]\w*\.?/)) return null;
  const outcome = await answerer.ask("complete", questionAt(context.state.doc, context.pos), files);
  if (outcome.kind !== "replied") return null;
  const options = outcome.reply.map(({ label, type, detail, documentation: markdown }) => ({
    label,
    type,
    detail: detail ?? undefined,
    info: markdown ? () => documentation(markdown) : undefined,
  }));
  return { from: context.matchBefore(/\w+/)?.from ?? context.pos, options, validFor: /^\w*$/ };
}

export const assistance = (): Extension => [
  hints,
  keepHintsFresh(),
  hover,
  autocompletion({ override: [complete] }),
];
