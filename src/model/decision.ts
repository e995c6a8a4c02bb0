import { isLive, statusOf } from "./ageing.js";
import { haveSameExplicitChecks, mergeChecks } from "./attached-checks.js";
import { identityOfCitation } from "./citation.js";
import type { StilltrueError } from "./errors.js";
import { endAsOf } from "./expiry.js";
import { givenIn } from "./fields.js";
import type { Rights } from "./holding.js";
import { isGuess, isImported, isPersonsOwnWords, whyHoldDisplacing, whyHoldWrite } from "./holding.js";
import type { Rulings } from "./judge.js";
import type { Status } from "./memory.js";
import { byNewest } from "./presentation.js";
import type { Viewer } from "./privacy.js";
import { authorOf, maySee } from "./privacy.js";
import type { MemoryRecord, NewRecord, Relation, Standing } from "./record.js";
import { LET_IN } from "./record.js";

export interface Neighbour {
  record: MemoryRecord;
  relation: Relation;
}

/** What is stored around a memory that is about to become live. */
export interface Surroundings {
  /** The memories that the writer named as wrong. */
  corrects: readonly MemoryRecord[];
  /** All on its key whose stored state is live, shallowest first. */
  onKey: readonly MemoryRecord[];
  neighbours: readonly Neighbour[];
}

/** All that changes when a memory becomes live. */
export interface Succession {
  replaces: { record: MemoryRecord; why: string }[];
  /** Holders that stay live beneath a temporary fact, and are served again when it ends. */
  covers: MemoryRecord[];
  /** Expired holders, which give up their place on the key. */
  releases: MemoryRecord[];
  conflicts: MemoryRecord[];
  resembles: MemoryRecord[];
  depth: number;
}

/** Each write goes through all that lie beneath it, so a higher pile would slow every one. */
const MOST_COVERED = 10;

function endsBefore(write: NewRecord, other: NewRecord): boolean {
  return write.expiresAt !== null && write.expiresAt < (other.expiresAt ?? Number.POSITIVE_INFINITY);
}

/** The order of lines in a file does not say which is the later word. */
function isOrderUnknown(write: NewRecord, other: MemoryRecord): boolean {
  return isImported(write) && (write.undated || other.undated || write.confirmedAt === other.confirmedAt);
}

/** Whether its writer said that it will end. When data ends, its key is empty: an earlier value must not come back. */
export function isTemporary({ expiresAt, endsByKind, verbatim }: NewRecord): boolean {
  return expiresAt !== null && !endsByKind && !verbatim;
}

export function planSuccession(
  write: NewRecord,
  { corrects, onKey, neighbours }: Surroundings,
  now: number,
): Succession {
  const plan: Succession = { replaces: [], covers: [], releases: [], conflicts: [], resembles: [], depth: 0 };
  const temporary = isTemporary(write);
  const holders = onKey.filter((record) => record.id !== write.id && isLive(record, now));
  const named = corrects.length === 0 && write.trigger === "correction" ? holders.slice(-1) : corrects;
  const settled = new Set([write.id, ...named.map(({ id }) => id)]);
  plan.replaces.push(...named.map((record) => ({ record, why: "corrected" })));

  // To mend what lies beneath an override says nothing against the override.
  const mended = holders.findLast(({ id }) => settled.has(id));
  const above = holders.filter(
    (holder) =>
      mended && write.supersededBy === null && holder.depth > mended.depth && endsBefore(holder, write),
  );
  for (const { id } of above) settled.add(id);

  for (const record of onKey.filter(({ id }) => !settled.has(id))) {
    settled.add(record.id);
    if (!isLive(record, now)) plan.releases.push(record);
    else if (temporary && endsBefore(write, record) && plan.covers.length < MOST_COVERED)
      plan.covers.push(record);
    else plan.replaces.push({ record, why: "a newer fact took its key" });
  }
  plan.depth = mended && above.length > 0 ? mended.depth : (plan.covers.at(-1)?.depth ?? -1) + 1;

  for (const { record, relation } of neighbours.filter((near) => !settled.has(near.record.id))) {
    // Without a shared key there is no way back, so a passing denial must not retire a lasting fact.
    const outlasts = temporary && endsBefore(write, record);
    if (relation === "resembles" || (relation === "repeats" && outlasts)) plan.resembles.push(record);
    else if (
      relation === "conflicts" ||
      outlasts ||
      (relation === "denies" && (isGuess(write) || isOrderUnknown(write, record)))
    )
      plan.conflicts.push(record);
    else
      plan.replaces.push({ record, why: relation === "denies" ? "a newer fact denies it" : "written anew" });
  }
  return plan;
}

/** The memories that would no longer be served. */
export function targetsOf({ replaces, covers }: Succession): MemoryRecord[] {
  return [...replaces.map(({ record }) => record), ...covers];
}

/** A pin belongs to the fact, so it passes to the version that is served next. */
export function takesOverPin(write: NewRecord, { replaces }: Succession): boolean {
  return replaces.some(({ record }) => record.pinned && record.tier === write.tier);
}

/** A write, as far as the decision on it goes. */
export interface Write {
  /** It has no id yet. */
  record: NewRecord;
  /** Why it replaces what it replaces. */
  reason: string | null;
  /** The writer said when it was said. */
  backdated: boolean;
  /** The writer gave a list of checks, if only an empty one. */
  statesChecks: boolean;
  /** The store has made sure that it is a narrow correction, so its words may have been retired before. */
  isNarrow?: boolean | undefined;
  /** The user has said it again, so it may have been superseded before. */
  isSaidAnew?: boolean | undefined;
  /** The writer said that it is not pinned, so it takes over no pin. */
  declinesPin: boolean;
  /** Why its verb makes it pending, whatever the rules say. */
  holdBecause?: string | undefined;
  rulings?: Rulings | undefined;
}

/** What the store holds that bears on a write. */
export interface Situation extends Surroundings {
  /** What it would hide in wider scopes, by having their key. */
  shadowed: readonly MemoryRecord[];
  /** The same words in any status, newest first. */
  repeats: readonly MemoryRecord[];
  /** It brings a command to the model that no person has approved. */
  addsCommand: boolean;
  /** Set if it must not be stored. A repeat of what is stored already gets by. */
  refusal: StilltrueError | undefined;
}

export type Decision =
  | { action: "refuse"; error: StilltrueError }
  | { action: "keep" | "confirm"; existing: MemoryRecord }
  /** A person says what was held, in the same words. */
  | { action: "approve"; existing: MemoryRecord; changes: Partial<Standing>; succession: Succession }
  /** It is stored, and not served. */
  | { action: "hold" | "outdate"; record: NewRecord; why: string }
  | { action: "store"; record: NewRecord; succession: Succession };

/** What has no date takes no key from what has one, unless it is an edit of that very memory. */
function isOlderThan(
  { record, backdated }: Write,
  holder: MemoryRecord,
  corrects: readonly MemoryRecord[],
): boolean {
  if (holder.undated) return false;
  if (record.undated) return !corrects.some(({ id }) => id === holder.id);
  return backdated && record.confirmedAt < holder.confirmedAt;
}

/** Whether a write does something that this live memory in the same words has not done. */
function goesBeyond(
  { record, statesChecks }: Write,
  live: MemoryRecord,
  { replaces }: Succession,
  isNamed: boolean,
) {
  const outlasts = live.tier === "session" && record.tier === "durable";
  const movesEnd = record.verbatim && record.expiresAt !== live.expiresAt;
  if ((outlasts || movesEnd) && !isImported(record)) return true;
  // A correction may use stored words to replace something else, or to mend a memory's other fields.
  if ((isNamed || record.trigger === "correction") && replaces.some((old) => old.record.id !== live.id))
    return true;
  const details = (of: NewRecord) => JSON.stringify([of.fact, givenIn(of)]);
  return (
    isNamed &&
    (details(record) !== details(live) ||
      (record.citations ?? []).some(
        (one) =>
          !one.derived && !live.citations?.some((old) => identityOfCitation(old) === identityOfCitation(one)),
      ) ||
      (statesChecks && !haveSameExplicitChecks(record.checks, live.checks)))
  );
}

/** A pending memory that expired counts too, or an agent could wait for that and then repeat itself. */
const FATES_THAT_HOLD: Partial<Record<Status, string>> = {
  superseded: "was superseded",
  forgotten: "was forgotten",
  pending: "expired without approval",
};

/** Words that were retired come back only on a person's word. Data may well go back to an earlier value. */
function whyHoldRevival(write: NewRecord, latest: MemoryRecord, now: number): string | undefined {
  const fate = statusOf(latest, now) !== "pending" && FATES_THAT_HOLD[latest.state];
  const isHeld = fate && !write.vouched && (!write.verbatim || latest.state === "pending");
  return isHeld ? `it is a duplicate of ${latest.id}, which ${fate}` : undefined;
}

/** An attested quote covers the fact, and not a command in the held memory's other fields. */
function mayApprove(write: NewRecord, held: MemoryRecord): boolean {
  return (
    held.tier === write.tier && (write.actor === "person" || !held.instructionLike || write.instructionLike)
  );
}

function approval(write: NewRecord, existing: MemoryRecord, plan: Succession): Decision {
  const succession = { ...plan, replaces: plan.replaces.filter(({ record }) => record.id !== existing.id) };
  const { confidence, confirmedAt, expiresAt, endsByKind } = write;
  const pinned = write.pinned || takesOverPin(existing, succession);
  const checks = mergeChecks(existing.checks, write.checks);
  const citations = write.citations ?? existing.citations;
  return {
    action: "approve",
    existing,
    succession,
    changes: { ...LET_IN, confidence, confirmedAt, expiresAt, endsByKind, pinned, checks, citations },
  };
}

function asProposal(
  { record, reason, rulings }: Write,
  why: string,
  corrects: readonly MemoryRecord[],
  targets: MemoryRecord[],
): NewRecord {
  const proposal = {
    why,
    reason,
    temporary: isTemporary(record),
    corrects: corrects.map(({ id }) => id),
    targets: targets.map(({ id }) => id),
    rulings: rulings?.size
      ? Object.fromEntries([...rulings].map(([id, relation]) => [id, relation ?? null]))
      : undefined,
  };
  const checks = record.checks.map((one) => ({ ...one, vouched: false }));
  return { ...record, state: "pending", vouched: false, checks, proposal };
}

/** What becomes of a write. Every rule about that is here, or in what this calls. */
export function decide(write: Write, situation: Situation, rights: Rights & Viewer, now: number): Decision {
  const { record } = write;
  const { corrects } = situation;
  const succession = planSuccession(record, situation, now);
  const targets = targetsOf(succession).sort(byNewest);
  const [newest] = targets;
  const isOutdated = newest !== undefined && isOlderThan(write, newest, corrects);
  const displaced = [...targets, ...situation.shadowed].filter((old) => isLive(old, now));
  let why =
    whyHoldWrite(rights, record, situation.addsCommand) ??
    write.holdBecause ??
    whyHoldDisplacing(record, displaced, corrects.length > 0);

  // An agent's repeat is often recalled text, which must not keep itself fresh.
  const vouches = record.vouched && why === undefined && !isImported(record);
  const repeats = situation.repeats.filter((stored) => maySee(rights, stored));
  const live = repeats.find((stored) => isLive(stored, now));
  if (live && !goesBeyond(write, live, succession, corrects.length > 0))
    return { action: vouches ? "confirm" : "keep", existing: live };

  // A write that goes beyond a live memory may itself have been proposed before.
  const [latest] = repeats;
  if (latest && (!live || latest.state === "pending" || latest.state === "rejected")) {
    const overrules = vouches && isPersonsOwnWords(record);
    const isWaiting = statusOf(latest, now) === "pending";
    const stays = isWaiting ? !overrules || isOutdated : latest.state === "rejected" && !overrules;
    if (stays || (isImported(record) && !write.isNarrow)) return { action: "keep", existing: latest };
    if (isWaiting && mayApprove(record, latest)) return approval(record, latest, succession);
    if (!(write.isNarrow || write.isSaidAnew) || latest.state !== "superseded")
      why ??= whyHoldRevival(record, latest, now);
  }
  // Another author's proposal cannot be shown, and must not be got round by saying it again.
  if (situation.repeats[0] !== latest && !record.vouched)
    why ??= "the same words have needed approval before";

  if (situation.refusal) return { action: "refuse", error: situation.refusal };
  const author = why === undefined ? null : authorOf(rights.scope, record.scope);
  if (isOutdated) {
    const retired = {
      ...record,
      author,
      state: "superseded",
      supersededBy: newest.id,
      retiredAt: now,
    } as const;
    return { action: "outdate", record: retired, why: `said before ${newest.id} was confirmed` };
  }
  if (why !== undefined)
    return { action: "hold", record: { ...asProposal(write, why, corrects, targets), author }, why };

  const served = {
    ...record,
    pinned: record.pinned || (!write.declinesPin && takesOverPin(record, succession)),
  };
  served.expiresAt = endAsOf(served, served.confirmedAt);
  return { action: "store", record: served, succession };
}
