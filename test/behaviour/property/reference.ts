import type { Actor, Status } from "../../../src/index.js";
import { DAY, START } from "../harness.js";

/** One letter for each scope field: "up" is one user in one project, and "" is shared. */
export type Place = string;

export interface Who {
  place: Place;
  actor: Actor;
}

export interface Claim {
  fact: string;
  key: string | null;
  place: Place;
  isNote: boolean;
  ends: number;
  isCorrection: boolean;
  fromTool: boolean;
  /** Said before anything that is stored. */
  isAncient: boolean;
}

export interface Row extends Claim {
  id: string;
  state: Status;
  created: number;
  /** The order in which rows went live. */
  turn: number;
  successor?: Row | undefined;
  proposed?: { corrects: Row[]; targets: Row[] };
}

export const contains = (narrow: Place, wide: Place) => [...wide].every((field) => narrow.includes(field));
export const lasting = (place: Place) => place.replace("s", "");
export const reachesWider = ({ place, actor }: Who, target: Place) =>
  actor === "agent" && target !== place && target !== lasting(place);

/** The rules of the design over a plain list, sharing no code with the store. */
export class Reference {
  rows: Row[] = [];
  now = START;
  #turns = 0;

  status({ state, ends, created }: Row): Status {
    const lapsed = state === "pending" && created + 30 * DAY <= this.now;
    return lapsed || ((state === "live" || state === "pending") && ends <= this.now) ? "expired" : state;
  }

  #live(): Row[] {
    return this.rows.filter((row) => this.status(row) === "live");
  }

  served(place: Place): Row[] {
    const seen = this.#live().filter((row) => contains(place, row.place));
    const hides = (over: Row, row: Row) =>
      over.key === row.key &&
      (over.place === row.place ? over.turn > row.turn : contains(over.place, row.place));
    return seen.filter((row) => row.key === null || !seen.some((over) => hides(over, row)));
  }

  /** Every fact without a key is about the cache, so any two of them repeat or deny each other. */
  #displaced(claim: Claim, corrects: Row[], isTemporary = true): { replaced: Row[]; targets: Row[] } {
    const rivals = this.#live()
      .filter((row) => row !== claim && row.place === claim.place && row.key === claim.key)
      .sort((a, b) => a.turn - b.turn);
    const named = corrects.length === 0 && claim.isCorrection && claim.key ? rivals.slice(-1) : corrects;
    const others = rivals.filter((row) => !named.includes(row));
    const replaced = [...named, ...others.filter((row) => !isTemporary || claim.ends >= row.ends)];
    return { replaced, targets: claim.key ? [...named, ...others] : replaced };
  }

  #goLive(row: Row, replaced: Row[]): void {
    for (const old of replaced) this.retire(old, row);
    Object.assign(row, { state: "live", successor: undefined, turn: ++this.#turns });
  }

  retire(row: Row, successor?: Row): void {
    Object.assign(row, { state: successor ? "superseded" : "forgotten", successor });
  }

  /** Gives the outcome. `id` is for the new row, if there is one. */
  write(who: Who, claim: Claim, id: string, corrects: Row[] = []): string {
    const { replaced, targets } = this.#displaced(claim, corrects);
    const isOutdated = claim.isAncient && targets.length > 0;
    const rewordsHeld = who.actor === "agent" && corrects[0]?.state === "pending";
    const isHeld = claim.fromTool || reachesWider(who, claim.place) || rewordsHeld;
    const overrules = who.actor === "person" && !isHeld;
    const same = this.rows.filter(
      (row) => row.place === claim.place && row.key === claim.key && row.fact === claim.fact,
    );
    const live = same.findLast((row) => this.status(row) === "live");
    const doesMore =
      (live?.isNote && !claim.isNote) || (claim.isCorrection && replaced.some((row) => row !== live));
    if (live && !doesMore) return "duplicate";

    const last = same.at(-1);
    if (last?.state === "rejected" && !overrules) return "duplicate";
    if (last && this.status(last) === "pending") {
      if (!overrules || isOutdated) return "duplicate";
      if (last.isNote === claim.isNote) {
        last.ends = claim.ends;
        this.#goLive(last, replaced);
        return "duplicate";
      }
    }

    const row: Row = {
      ...claim,
      id,
      state: "pending",
      created: this.now,
      turn: 0,
      proposed: { corrects, targets },
    };
    this.rows.push(row);
    const revives =
      last?.state === "pending" || (!live && (last?.state === "superseded" || last?.state === "forgotten"));
    if (isOutdated) this.retire(row, targets[0]);
    else if (isHeld || (revives && who.actor === "agent")) return "pending";
    else this.#goLive(row, replaced);
    return isOutdated ? "outdated" : "stored";
  }

  approve(row: Row): "approved" | "stale" {
    const { corrects = [], targets: before = [] } = row.proposed ?? {};
    const standing = corrects.filter(
      (old) => this.rows.includes(old) && ["live", "pending"].includes(old.state),
    );
    const { replaced, targets } = this.#displaced(row, standing);
    if (targets.length !== before.length || targets.some((old) => !before.includes(old))) return "stale";
    this.#goLive(row, replaced);
    return "approved";
  }

  restore(row: Row, ends: number): void {
    let head = row;
    while (head.successor) head = head.successor;
    row.ends = ends;
    const heirs = head !== row && this.status(head) === "live" ? [head] : [];
    this.#goLive(row, this.#displaced(row, heirs, false).replaced);
  }

  delete(gone: Row): void {
    this.rows = this.rows.filter((row) => row !== gone);
    for (const row of this.rows) if (row.successor === gone) row.successor = gone.successor;
  }
}
