import { existsSync, readdirSync, readFileSync, rmdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod";
import { StilltrueError } from "../model/errors.js";
import { setupReceiptsPath } from "../store/locations.js";
import { codeOf } from "../util/errors.js";
import { PRIVATE, replaceFile } from "../util/replace-file.js";
import type { Draft } from "./draft.js";

const receiptShape = z.object({
  existed: z.boolean(),
  /** The folders above the file that setup made, innermost first. */
  folders: z.array(z.string()),
  containers: z.record(z.string(), z.string().nullable()),
});

type Receipt = z.output<typeof receiptShape>;

function readReceipts(path: string): Record<string, Receipt> {
  try {
    return z.record(z.string(), receiptShape).parse(JSON.parse(readFileSync(path, "utf8")));
  } catch {
    // Undoing works without them. It then takes an empty file or object for one that setup made.
    return {};
  }
}

/** What an undo cannot tell from the files: which files, folders and objects were there before. Never their content. */
export class Receipts {
  readonly #path = setupReceiptsPath();
  readonly #byFile = new Map(Object.entries(readReceipts(this.#path)));

  of(file: string): Receipt | undefined {
    return this.#byFile.get(file);
  }

  /** Comes before the write, while it can still be seen what is new. */
  record({ real, before, containers }: Draft): void {
    this.#note(this.#path, false, {});
    this.#note(real, before !== undefined && (this.of(real)?.existed ?? true), containers);
    this.#save();
  }

  /** After the undo of a file. Removes the folders that were made for it, once they are empty. */
  close(file: string): void {
    const receipt = this.of(file);
    if (!receipt) return;
    this.#byFile.delete(file);
    if (file === this.#path) rmSync(file);
    else this.#save();
    for (const folder of receipt.folders)
      if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
    if (this.#byFile.size === 1) this.close(this.#path);
  }

  #note(file: string, existed: boolean, containers: Receipt["containers"]): void {
    const made = new Set([...this.#byFile.values()].flatMap(({ folders }) => folders));
    const folders: string[] = [];
    for (let up = dirname(file); made.has(up) || !existsSync(up); up = dirname(up)) folders.push(up);
    this.#byFile.set(file, { existed, folders, containers });
  }

  #save(): void {
    try {
      replaceFile(this.#path, `${JSON.stringify(Object.fromEntries(this.#byFile), null, 2)}\n`, {
        mode: PRIVATE,
      });
    } catch (cause) {
      const code = codeOf(cause);
      throw new StilltrueError(
        "failed",
        `The record for --undo, ${this.#path}, cannot be written (${code}).`,
        { cause },
      );
    }
  }
}
