// A program as text: for the end of a link, and for the browser's storage.

import type { Program } from "./protocol.ts";

export function encode({ text, isMlir, chapter, optimize, passes }: Program): string {
  const fields = new URLSearchParams({ program: text, chapter: String(chapter) });
  if (isMlir) fields.set("input", "mlir");
  if (optimize) fields.set("opt", "1");
  if (passes) fields.set("passes", passes);
  return fields.toString();
}

export function decode(encoded: string | null, lastChapter: number): Program | undefined {
  const fields = new URLSearchParams(encoded ?? "");
  const text = fields.get("program");
  if (text === null) return undefined;
  const chapter = Number(fields.get("chapter"));
  return {
    text,
    isMlir: fields.get("input") === "mlir",
    chapter:
      Number.isInteger(chapter) && chapter >= 1 && chapter <= lastChapter ? chapter : lastChapter,
    optimize: fields.get("opt") === "1",
    passes: fields.get("passes") ?? "",
  };
}
