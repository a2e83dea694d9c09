// Keeps the visitor's work. A browser may refuse to, and the page then says so and goes on.

import { createStore, del, entries, set } from "idb-keyval";
import { tell } from "./dom.ts";
import type { Files } from "./protocol.ts";

const KEY = "toyc-playground";
const fileStore = createStore(KEY, "files");

async function attempt<T>(action: () => T): Promise<Awaited<T> | undefined> {
  try {
    return await action();
  } catch {
    tell("This browser is not keeping your work, so copy it before you leave.");
    return undefined;
  }
}

/** Each tab has its own program, and a new tab starts from the one that was edited last. */
export async function keptProgram(): Promise<string | null> {
  return (await attempt(() => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY))) ?? null;
}

export const keepInTab = (program: string) => attempt(() => sessionStorage.setItem(KEY, program));
export const keepForNewTabs = (program: string) =>
  attempt(() => localStorage.setItem(KEY, program));

export const keptFiles = async (): Promise<Files> =>
  new Map(await attempt(() => entries<string, Blob>(fileStore)));
export const keepFile = (name: string, file: Blob) => attempt(() => set(name, file, fileStore));
export const forgetFile = (name: string) => attempt(() => del(name, fileStore));
