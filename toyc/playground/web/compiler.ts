// The page's handle on a worker with the compiler in it.

import type { Calls, Files, FromWorker, ToWorker } from "./protocol.ts";

// The build fills these in, because a page opened from a file can fetch no other.
declare const WORKER_SCRIPT: string;
declare const GZIPPED_COMPILER: string;

const workerUrl = URL.createObjectURL(new Blob([WORKER_SCRIPT], { type: "text/javascript" }));
const gzipped = new Blob([Uint8Array.fromBase64(GZIPPED_COMPILER)]).stream();
const unzipped = new Response(gzipped.pipeThrough(new DecompressionStream("gzip")));
const module = await WebAssembly.compile(await unzipped.arrayBuffer());

/** Before this, waiting for an outdated request costs less than a new worker does. */
const MIN_MILLISECONDS_TO_ABANDON = 100;

export type Outcome<Kind extends keyof Calls> =
  | { kind: "replied"; reply: Calls[Kind]["reply"]; saved: Files }
  | { kind: "crashed"; message: string }
  | { kind: "cancelled" };

/** Answers only its latest request. An earlier one that is still open is cancelled. */
export class Compiler {
  #worker = new Worker(workerUrl);
  #isBusy = false;
  #abandoning?: number;
  #waiting?: () => void;
  #listener?: (message: FromWorker | { kind: "cancelled" }) => void;

  ask<Kind extends keyof Calls>(
    kind: Kind,
    request: Calls[Kind]["request"],
    files: Files,
    onPrint?: (text: string) => void,
  ): Promise<Outcome<Kind>> {
    this.cancel();
    return new Promise((resolve) => {
      const send = () => {
        this.#isBusy = true;
        this.#listener = (message) => {
          if (message.kind === "printed") onPrint?.(message.text);
          else resolve(message as Outcome<Kind>);
        };
        this.#worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
          this.#listener?.(data);
          if (data.kind !== "printed") this.#becomeIdle();
        };
        this.#worker.postMessage({
          module,
          request: { kind, ...request },
          files,
        } satisfies ToWorker);
      };
      if (!this.#isBusy) return send();
      this.#waiting = send;
      this.#listener = ({ kind }) => kind === "cancelled" && resolve({ kind });
    });
  }

  cancel() {
    this.#listener?.({ kind: "cancelled" });
    this.#listener = this.#waiting = undefined;
    if (!this.#isBusy) return;
    this.#abandoning ??= window.setTimeout(() => {
      this.#worker.onmessage = null;
      this.#worker.terminate();
      this.#worker = new Worker(workerUrl);
      this.#becomeIdle();
    }, MIN_MILLISECONDS_TO_ABANDON);
  }

  #becomeIdle() {
    clearTimeout(this.#abandoning);
    const send = this.#waiting;
    this.#isBusy = false;
    this.#abandoning = this.#waiting = this.#listener = undefined;
    send?.();
  }
}
