// What passes between the page, its workers and the compiler. `src/lib.rs` is the other side.

export interface Program {
  text: string;
  isMlir: boolean;
  chapter: number;
  optimize: boolean;
  passes: string;
}

/** The compiler counts in bytes of UTF-8. */
export interface ByteRange {
  start: number;
  end: number;
}

export interface Mark extends ByteRange {
  severity: "error" | "warning";
  message: string;
}

interface Question {
  text: string;
  offset: number;
}

export interface Calls {
  choices: { request: object; reply: { lastChapter: number; passes: string[] } };
  explore: {
    request: { program: Program };
    reply: { refusal: string } | { page: object; marks: Mark[]; needsLlvm: boolean };
  };
  hints: { request: { text: string }; reply: { offset: number; shapes: string }[] };
  hover: {
    request: Question;
    reply: { span: ByteRange; code: string | null; documentation: string | null } | null;
  };
  complete: {
    request: Question;
    reply: { label: string; type: string; detail: string | null; documentation: string | null }[];
  };
  run: { request: { program: Program }; reply: { error: string | null } };
}

export type Files = Map<string, Blob>;

export interface ToWorker {
  module: WebAssembly.Module;
  request: object;
  files: Files;
}

export type FromWorker =
  | { kind: "printed"; text: string }
  | { kind: "replied"; reply: unknown; saved: Files }
  | { kind: "crashed"; message: string };
