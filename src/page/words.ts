import type { Memory, Status } from "../model/memory.js";
import type { Scope } from "../model/scope.js";
import type { ScopesResult } from "../operations/scopes.js";
import { oneLine } from "../wording/text.js";

export const STATUS_NAMES: Record<Status, string> = {
  live: "Live",
  pending: "Held",
  expired: "Expired",
  superseded: "Replaced",
  forgotten: "Forgotten",
  rejected: "Rejected",
  archived: "Archived",
};

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
export const figure = (count: number) => count.toLocaleString("en");

export function day(iso: string): string {
  return new Date(iso).toLocaleDateString("en-GB", { day: "numeric", month: "short", year: "numeric" });
}

export function speakerOf({ origin, reported, actor }: Memory): string {
  if (reported && actor === "agent") return "The user, as an agent reports";
  return { user: "The user", agent: "An agent", tool: "A tool or web page", import: "An import" }[origin];
}

const withoutDigest = (project: string) => project.replace(/-[0-9a-f]{8}$/, "");

/** A project goes by its folder's name, unless another has the same. */
export function scopeName(scope: Scope, known: ScopesResult["scopes"]): string {
  if (scope === "shared") return "Shared";
  const { project, ...others } = scope;
  const short = project && withoutDigest(project);
  const hasNamesake = known.some(
    ({ scope: other }) =>
      other !== "shared" &&
      other.project &&
      other.project !== project &&
      withoutDigest(other.project) === short,
  );
  const rest = Object.entries(others).map(([name, id]) => `${name} ${id}`);
  return oneLine([hasNamesake ? project : short, ...rest].filter(Boolean).join(", "));
}
