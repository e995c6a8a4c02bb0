import { sees } from "../../model/scope.js";
import type { Writer } from "../../storage/storage.js";
import { mapInOrder, type Work } from "../../storage/work.js";
import { pushTo } from "../../util/maps.js";
import { inBatches } from "../batches.js";
import type { Call } from "../operation.js";
import type { Refused } from "./entries.js";

type Pair = [id: string, successorId: string];

function* join(db: Writer, { scope }: Call, [id, successorId]: Pair): Work<void> {
  const [record, successor] = [yield* db.get(id), yield* db.get(successorId)];
  const isOpen = record?.state === "superseded" && record.supersededBy === null;
  if (isOpen && successor && id !== successorId && sees(scope, successor.scope))
    yield* db.pointTo(record, successorId);
}

/**
 * A successor mostly stands further down the file, and may yet be refused or renamed. So a memory is stored dead
 * with no pointer, and gets that once its successor is there.
 */
export class Pointers {
  /** From an id in the file to the one that it has here, where that was taken. */
  readonly renamed = new Map<string, string>();
  /** By the file's id of their successor. */
  readonly #waiting = new Map<string, string[]>();
  #due: Pair[] = [];

  constructor(private readonly call: Call) {}

  idOf = (idInFile: string): string => this.renamed.get(idInFile) ?? idInFile;

  wait(id: string, successorInFile: string): void {
    pushTo(this.#waiting, successorInFile, id);
  }

  #take(idInFile: string): string[] {
    const ids = this.#waiting.get(idInFile) ?? [];
    this.#waiting.delete(idInFile);
    return ids;
  }

  arrived(idInFile: string): void {
    for (const id of this.#take(idInFile)) this.#due.push([id, this.idOf(idInFile)]);
  }

  /** The chain closes over the gap, as it does when a version is deleted. */
  refused({ id, supersededBy }: Refused): void {
    const earlier = typeof id === "string" ? this.#take(id) : [];
    if (typeof supersededBy !== "string" || earlier.length === 0) return;
    // The shorter list joins the longer, or a long gap would copy the same ids at every step.
    const others = this.#take(supersededBy);
    const [shorter, longer] = earlier.length < others.length ? [earlier, others] : [others, earlier];
    this.#waiting.set(supersededBy, longer);
    for (const one of shorter) longer.push(one);
  }

  /** What still waits points up the file, or to nothing. */
  endOfFile(): void {
    for (const idInFile of [...this.#waiting.keys()]) this.arrived(idInFile);
  }

  async write(): Promise<void> {
    const { call } = this;
    const due = this.#due;
    this.#due = [];
    await inBatches(due, (pairs) =>
      call.storage.write((db) => mapInOrder(pairs, (pair) => join(db, call, pair))),
    );
  }
}
