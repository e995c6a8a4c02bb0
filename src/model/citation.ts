export const MOST_CITATIONS = 10;
/** Past this, a citation is a file and no longer a few lines. */
export const LONGEST_CITATION = 2000;

/** Lines of a project's file on which a fact rests. The path is relative to the handle's `root`. */
export interface Citation {
  path: string;
  /** The lines as the file has them, at most 2,000 characters. Spacing, quoting and wrapping do not matter. */
  text: string;
}

/** How cited lines have changed. Both texts are screened, and safe to show. */
export interface EvidenceChange {
  path: string;
  /** The lines as they were cited. */
  before: string;
  /** The lines most like them now. Null if there are none. */
  after: string | null;
  /** The commit that changed them. Null if the change is not committed, or git cannot tell. */
  commit: string | null;
}

/** What became of a citation in one working tree. */
export type CitationState = { stands: Citation } | { changed: EvidenceChange };

/** A citation as a memory keeps it. */
export interface AttachedCitation extends Citation {
  /** The store found it, so only what it has of the fact is watched. A writer's is watched whole. */
  derived: boolean;
  inComment?: true | undefined;
  /** A token's holder gave it. Following it would tell them what a file holds, so it waits to be allowed. */
  fromToken?: true | undefined;
  /** It came from a token, and a person has allowed it since. */
  admitted?: true | undefined;
  /** What `verify` found last, for readers who have no root. */
  changed?: EvidenceChange | undefined;
  /** The `after` of a change that a person has seen. */
  dismissed?: string | undefined;
  /** What the present call found. Never stored, since it is true of one working tree only. */
  followed?: CitationState | undefined;
}

/** Null until they have been sought, as for a memory of the first format or one written with no root. */
export type Citations = readonly AttachedCitation[] | null;

export const identityOfCitation = ({ path, text }: Citation): string => JSON.stringify([path, text]);

export function changeOf({ followed, changed }: AttachedCitation): EvidenceChange | undefined {
  if (!followed) return changed;
  return "changed" in followed ? followed.changed : undefined;
}

export const stands = ({ followed }: AttachedCitation) => followed !== undefined && "stands" in followed;

export function changesIn(citations: Citations): EvidenceChange[] {
  return citations?.flatMap((one) => changeOf(one) ?? []) ?? [];
}

/** Where the lines are now, if they have moved. */
export function toCitation(one: AttachedCitation): Citation & { allowed?: boolean } {
  const { path } = one.followed && "stands" in one.followed ? one.followed.stands : one;
  return { path, text: one.text, ...((one.fromToken || one.admitted) && { allowed: !one.fromToken }) };
}

/** One change mostly shows in several lines, and a prompt pays for each. */
export const MOST_TOLD = 2;
const LONGEST_QUOTE = 160;

function quoted(lines: string): string {
  const line = lines.replace(/\s+/g, " ");
  return JSON.stringify(
    line.length > LONGEST_QUOTE ? `${line.slice(0, LONGEST_QUOTE).toWellFormed()}…` : line,
  );
}

export function evidenceWarnings(citations: Citations) {
  return changesIn(citations)
    .slice(0, MOST_TOLD)
    .map((change) => {
      const { path, before, after, commit } = change;
      const now = after === null ? "which is gone" : `and now has ${quoted(after)}`;
      const when = commit === null ? "" : ` (commit ${commit.slice(0, 7)})`;
      const message = `What this rested on has changed: ${quoted(path)} had ${quoted(before)}, ${now}${when}.`;
      return { code: "evidence-changed", message, ...change };
    });
}

export function hasUnseenChange(citations: Citations): boolean {
  return (citations ?? []).some((one) => {
    const change = changeOf(one);
    return change !== undefined && (change.after ?? "") !== one.dismissed;
  });
}

/** Takes the present changes out of review. A further change brings a citation back. */
export function dismissChanges(citations: Citations): Citations {
  return (
    citations?.map((one) => {
      const change = changeOf(one);
      return change ? { ...one, dismissed: change.after ?? "" } : one;
    }) ?? null
  );
}

/** Each once, and a writer's before those that were found. */
export function mergeCitations(...lists: Citations[]): AttachedCitation[] {
  const all = lists.flatMap((list) => list ?? []).sort((a, b) => Number(a.derived) - Number(b.derived));
  const covers = (one: Citation, other: Citation) =>
    one.path === other.path && (one.text.includes(other.text) || other.text.includes(one.text));
  return all
    .filter(
      (one, at) =>
        !all
          .slice(0, at)
          .some((earlier) =>
            one.derived ? covers(earlier, one) : identityOfCitation(earlier) === identityOfCitation(one),
          ),
    )
    .slice(0, MOST_CITATIONS);
}

/** The citations as `verify` stores them: each where it is now, or with its change. */
export function withChangesKept(citations: Citations): Citations {
  return (
    citations?.map((one) => {
      if (!one.followed) return one;
      return "stands" in one.followed
        ? { ...one, ...one.followed.stands, changed: undefined, dismissed: undefined }
        : { ...one, changed: one.followed.changed };
    }) ?? null
  );
}

/** Lines with a gap in them would count as changed for ever, and the lines that took their place would fill the gap. */
export function withoutCited(citations: Citations, isRedacted: (text: string) => boolean): Citations {
  const holds = (...texts: (string | null | undefined)[]) => texts.some((text) => text && isRedacted(text));
  return (
    citations
      ?.filter(({ path, text }) => !holds(path, text))
      .map((one) => {
        const { changed, dismissed, ...unchanged } = one;
        return holds(changed?.path, changed?.before, changed?.after, dismissed) ? unchanged : one;
      }) ?? null
  );
}
