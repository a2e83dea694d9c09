// Joins the controls, the editor, the compiler and the explorer's panes.

import { connect, showPage } from "../../driver/src/explorer/page/controls.js";
import { Compiler } from "./compiler.ts";
import { find, make, tell } from "./dom.ts";
import { Editor } from "./editor.ts";
import { connectFiles, files } from "./files.ts";
import { decode, encode } from "./link.ts";
import { clearOutput, run, stop } from "./output.ts";
import type { Program } from "./protocol.ts";
import { keepForNewTabs, keepInTab, keptProgram } from "./storage.ts";

/** The build fills this in from `examples/`, by name. */
declare const EXAMPLES: Record<string, string>;
const FIRST_EXAMPLE = "generic";
const FIRST_STEP = "#MLIR";

const example = find<HTMLSelectElement>("example");
const input = find<HTMLSelectElement>("input");
const chapter = find<HTMLSelectElement>("chapter");
const optimize = find<HTMLInputElement>("optimize");
const passes = find<HTMLInputElement>("passes");

const compiler = new Compiler();
const choices = await compiler.ask("choices", {}, files);
if (choices.kind !== "replied") {
  tell("The compiler could not start in this browser.");
  throw new Error(JSON.stringify(choices));
}
const { lastChapter } = choices.reply;

const start = decode(await keptProgram(), lastChapter) ?? {
  text: EXAMPLES[FIRST_EXAMPLE] ?? "",
  isMlir: false,
  chapter: lastChapter,
  optimize: true,
  passes: "",
};

/** Looking at an example or a link is not work, and must not replace the work that is kept. */
let isOpening = false;

function chosen(): Program {
  return {
    text: editor.text,
    isMlir: input.value === "mlir",
    chapter: Number(chapter.value),
    optimize: optimize.checked,
    passes: passes.value,
  };
}

function setControls(program: Program) {
  input.value = program.isMlir ? "mlir" : "toy";
  chapter.value = String(program.chapter);
  optimize.checked = program.optimize;
  passes.value = program.passes;
  editor.setLanguage(program.isMlir);
}

function open(program: Program) {
  isOpening = true;
  setControls(program);
  editor.replaceText(program.text);
  isOpening = false;
  update();
}

function edit() {
  if (isOpening) return;
  example.value = "";
  keepForNewTabs(encode(chosen()));
  update();
}

/** For a change that gives the same text another meaning. */
function reconsider() {
  editor.setLanguage(chosen().isMlir);
  update();
}

async function update() {
  const program = chosen();
  tell("");
  keepInTab(encode(program));
  document.body.ariaBusy = "true";
  const outcome = await compiler.ask("explore", { program }, files);
  if (outcome.kind === "cancelled") return;
  const reply = outcome.kind === "crashed" ? { refusal: outcome.message } : outcome.reply;
  if ("refusal" in reply) {
    showPage({ steps: [], places: [], mistakes: [{}], messages: `Error: ${reply.refusal}` });
    editor.showMarks([]);
  } else {
    showPage(reply.page);
    editor.showMarks(reply.marks);
    if (reply.needsLlvm)
      find("steps").append(
        make("p", { id: "needs-llvm" }, "LLVM IR needs the installed compiler."),
      );
  }
  if ("refusal" in reply || reply.marks.some(({ severity }) => severity === "error"))
    clearOutput("not run");
  else run(program, files);
  document.body.ariaBusy = null;
}

async function copyLink() {
  const link = new URL(location.href);
  link.hash = `${encode(chosen())}&${new URLSearchParams({ step: location.hash })}`;
  try {
    await navigator.clipboard.writeText(link.href);
    tell("The link is copied. It holds the program, but no files.");
  } catch {
    // A page served over plain HTTP has no clipboard.
    prompt("Copy this link:", link.href);
  }
}

/** Takes the program out of the address, where it would undo later edits at each reload. */
function followLink(): boolean {
  const fields = location.hash.slice(1);
  const program = decode(fields, lastChapter);
  if (!program) return false;
  const step = new URLSearchParams(fields).get("step")?.slice(1);
  history.replaceState(null, "", step ? `#${step}` : FIRST_STEP);
  open(program);
  return true;
}

example.append(...Object.keys(EXAMPLES).map((name) => new Option(name)));
for (let number = 1; number <= lastChapter; number++)
  chapter.append(new Option(`Chapter ${number}`, String(number)));
find("pass-names").append(...choices.reply.passes.map((name) => new Option(name)));

// The editor takes the focus and the keys itself.
find("source").removeAttribute("tabindex");
find("source").classList.add("own-keys");
find("file").textContent = "Program";
const editor = new Editor(find("source"), start.text, { edit, run: () => run(chosen(), files) });
setControls(start);

example.onchange = () => open({ ...chosen(), text: EXAMPLES[example.value] ?? "", isMlir: false });
input.onchange = reconsider;
chapter.onchange = optimize.onchange = passes.oninput = update;
find("link").onclick = copyLink;
find("run").onclick = () => run(chosen(), files);
find("stop").onclick = stop;
connectFiles({ change: reconsider, open: (text, isMlir) => open({ ...chosen(), text, isMlir }) });
addEventListener("hashchange", followLink);
connect(editor);
showPage({ steps: [], places: [], mistakes: [], messages: "" });

if (!location.hash) history.replaceState(null, "", FIRST_STEP);
if (!followLink()) update();
