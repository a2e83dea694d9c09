// The files that a visitor adds, for programs to load.

import { find, make, tell } from "./dom.ts";
import { forgetFile, keepFile, keptFiles } from "./storage.ts";

export const files = await keptFiles();

export function connectFiles(actions: {
  change(): void;
  open(text: string, isMlir: boolean): void;
}) {
  function list() {
    const chips = [...files.keys()].map((name) => {
      const onclick = async () => {
        files.delete(name);
        await forgetFile(name);
        list();
        actions.change();
      };
      return make("button", { ariaLabel: `Remove ${name}`, title: "Remove", onclick }, `${name} ✕`);
    });
    find("added").replaceChildren(...chips);
  }

  async function add(added: File[]) {
    for (const file of added) {
      try {
        if (/\.(toy|mlir)$/i.test(file.name)) {
          actions.open(await file.text(), /\.mlir$/i.test(file.name));
          continue;
        }
        // A File is only a reference, which breaks when the file on disk changes.
        const copy = new Blob([await file.arrayBuffer()]);
        files.set(file.name, copy);
        await keepFile(file.name, copy);
      } catch {
        tell(`The browser could not read ${file.name}.`);
      }
    }
    list();
    actions.change();
  }

  const chooser = find<HTMLInputElement>("chooser");
  find("add").onclick = () => chooser.click();
  chooser.onchange = async () => {
    await add([...(chooser.files ?? [])]);
    chooser.value = "";
  };
  addEventListener(
    "dragover",
    (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault(),
  );
  const drop = (event: DragEvent) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    // The editor would insert the file's bytes as text.
    event.stopPropagation();
    add([...event.dataTransfer.files]);
  };
  addEventListener("drop", drop, { capture: true });
  list();
}
