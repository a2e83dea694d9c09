// Runs the program, and shows what it prints and saves.

import { Compiler } from "./compiler.ts";
import { find, make } from "./dom.ts";
import type { Files, Program } from "./protocol.ts";

const runner = new Compiler();

function setState(state: string) {
  find("run-state").textContent = state;
  find<HTMLButtonElement>("stop").disabled = state !== "running";
}

function offer(saved: Files) {
  for (const link of find("saved").querySelectorAll("a")) URL.revokeObjectURL(link.href);
  const links = [...saved].map(([download, file]) => {
    // With this type, a browser never takes the bytes for a page.
    const href = URL.createObjectURL(new Blob([file], { type: "application/octet-stream" }));
    return make("a", { download, href }, `↓ ${download}`);
  });
  find("saved").replaceChildren(...links);
}

export function clearOutput(state: string) {
  runner.cancel();
  find("printed").replaceChildren();
  find("run-error").replaceChildren();
  offer(new Map());
  setState(state);
}

export async function run(program: Program, files: Files) {
  clearOutput("running");
  const printed = find("printed").appendChild(new Text());
  let unshown = "";
  const show = () => {
    printed.appendData(unshown);
    unshown = "";
  };
  const outcome = await runner.ask("run", { program }, files, (text) => {
    if (!unshown) requestAnimationFrame(show);
    unshown += text;
  });
  show();
  if (outcome.kind === "cancelled") return;
  const error = outcome.kind === "crashed" ? `Error: ${outcome.message}` : outcome.reply.error;
  if (outcome.kind === "replied") offer(outcome.saved);
  find("run-error").textContent = error;
  if (error) find("run-error").scrollIntoView({ block: "nearest" });
  setState(error ? "failed" : "finished");
}

export function stop() {
  runner.cancel();
  setState("stopped");
}
