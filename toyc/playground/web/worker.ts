// Calls the compiler, off the page's thread. `src/abi.rs` is the other side.

import type { Files, FromWorker, ToWorker } from "./protocol.ts";

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

interface Exports {
  memory: WebAssembly.Memory;
  serve(length: number): void;
}

/** An endless loop prints faster than a page can show it. */
const MAX_PRINTED_BYTES = 100_000;

const post = (message: FromWorker) => postMessage(message);

let compiler: Exports | undefined;
let call: { request: Uint8Array; files: Files; saved: Files; printed: number; panic?: string };

function bytes(address: number, length: number): Uint8Array<ArrayBuffer> {
  // WebAssembly passes addresses as signed numbers.
  return new Uint8Array((compiler as Exports).memory.buffer, address >>> 0, length >>> 0);
}

const text = (address: number, length: number) => new TextDecoder().decode(bytes(address, length));

/** The page has no folders, so `./a.npy` is `a.npy`. */
const pathAt = (address: number, length: number) => text(address, length).replace(/^(\.\/)+/, "");
const fileAt = (path: string) => call.saved.get(path) ?? call.files.get(path);

const page = {
  read_request: (to: number) => bytes(to, call.request.length).set(call.request),
  reply(json: number, length: number) {
    post({ kind: "replied", reply: JSON.parse(text(json, length)), saved: call.saved });
  },
  panicked(message: number, length: number) {
    call.panic = text(message, length);
  },
  print(address: number, length: number) {
    const room = MAX_PRINTED_BYTES - call.printed;
    if (room < 0) return;
    call.printed += length;
    const note = length > room ? "\n… The rest of the output is left out.\n" : "";
    post({ kind: "printed", text: text(address, Math.min(length, room)) + note });
  },
  file_size: (path: number, length: number) => fileAt(pathAt(path, length))?.size ?? -1,
  read_file(path: number, pathLength: number, offset: number, to: number, length: number) {
    const start = offset >>> 0;
    const part = (fileAt(pathAt(path, pathLength)) as Blob).slice(start, start + length);
    bytes(to, length).set(new Uint8Array(new FileReaderSync().readAsArrayBuffer(part)));
  },
  write_file(path: number, pathLength: number, from: number, length: number) {
    call.saved.set(pathAt(path, pathLength), new Blob([bytes(from, length)]));
  },
};

// The zip crate links wasm-bindgen, whose imports must exist although nothing calls them.
const unused = new Proxy(
  {},
  {
    get: (_, name) => () => {
      throw new Error(`toyc has a bug: it called ${String(name)}`);
    },
  },
);
const imports = { page, __wbindgen_placeholder__: unused, __wbindgen_externref_xform__: unused };

function explain(error: unknown): string {
  if (call.panic) return `toyc has a bug: it ${call.panic}`;
  // Rust traps without a panic when an allocation fails.
  if (error instanceof WebAssembly.RuntimeError && /unreachable/.test(error.message)) {
    return "out of memory; the installed compiler can use more than a browser gives";
  }
  if (/call stack|recursion/.test(String(error))) {
    return "this nests too deeply for a browser's stack; the installed compiler has a larger one";
  }
  return String(error);
}

self.onmessage = async ({ data: { module, request, files } }: MessageEvent<ToWorker>) => {
  const json = new TextEncoder().encode(JSON.stringify(request));
  call = { request: json, files, saved: new Map(), printed: 0 };
  try {
    compiler ??= (await WebAssembly.instantiate(module, imports)).exports as unknown as Exports;
    compiler.serve(json.length);
  } catch (error) {
    // A trap leaves the instance's stack and heap in any state.
    compiler = undefined;
    post({ kind: "crashed", message: explain(error) });
  }
};
