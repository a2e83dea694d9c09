// The compiler counts in bytes of UTF-8, and the editor in units of UTF-16.

import type { Text } from "@codemirror/state";
import type { ByteRange } from "./protocol.ts";

const encodings = new WeakMap<Text, Uint8Array>();

export function toBytes(doc: Text, position: number): number {
  return new TextEncoder().encode(doc.sliceString(0, position)).length;
}

export function fromBytes(doc: Text, offset: number): number {
  const bytes = encodings.get(doc) ?? new TextEncoder().encode(doc.toString());
  encodings.set(doc, bytes);
  // Only an ASCII text has as many bytes as units.
  if (bytes.length === doc.length) return Math.min(offset, doc.length);
  return new TextDecoder().decode(bytes.subarray(0, offset)).length;
}

export function rangeFromBytes(doc: Text, { start, end }: ByteRange) {
  return { from: fromBytes(doc, start), to: fromBytes(doc, end) };
}
