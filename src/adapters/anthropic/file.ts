import type { Memory } from "../../model/memory.js";
import type { Entry, Slots } from "../slots.js";

const EMPTY = "(empty file)";
const STAND_IN = "\ufffd";

/** What a fact cannot hold, and what stands in for it. */
const UNSTORABLE = /[\0\ufffd\p{Surrogate}]/gu;

/**
 * The text is the fact, so that to correct or redact the memory changes the file.
 * The metadata has only what a fact would lose: the space around it, and characters that are not text.
 */
export function entryOf(path: string, text: string): Entry {
  const body = text.trim();
  const start = text.length - text.trimStart().length;
  const lost = {
    before: text.slice(0, start),
    after: text.slice(start + body.length),
    unstorable: body.match(UNSTORABLE)?.join(""),
    empty: body === "",
  };
  return {
    key: path,
    fact: body.replace(UNSTORABLE, STAND_IN) || EMPTY,
    metadata: Object.fromEntries(Object.entries(lost).filter(([, value]) => value)),
  };
}

export function textOf({ fact, metadata }: Memory): string {
  const kept = (name: string) => (typeof metadata[name] === "string" ? metadata[name] : "");
  const unstorable = kept("unstorable");
  let next = 0;
  const body =
    metadata.empty && fact === EMPTY ? "" : fact.replaceAll(STAND_IN, () => unstorable[next++] ?? STAND_IN);
  return kept("before") + body + kept("after");
}

export const pathOf = ({ key }: Memory): string => key ?? "";

/** The files in a folder at any depth. A folder exists for as long as it has one. */
export async function filesIn(slots: Slots, folder: string): Promise<Memory[]> {
  const files: Memory[] = [];
  for await (const file of slots.under(`${folder}/`)) files.push(file);
  return files;
}

/** The file at this path, or the files in this folder. */
export async function filesAt(slots: Slots, path: string): Promise<Memory[]> {
  const file = await slots.get(path);
  return file ? [file] : filesIn(slots, path);
}
