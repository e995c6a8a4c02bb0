import { KINDS, type Kind, STATUSES, type Status } from "../../model/memory.js";

export interface Filters {
  query: string;
  status: Status | "all";
  kind: Kind | undefined;
  pinned: true | undefined;
}

/** A value that an edited address gets wrong counts as not given. */
export function filtersOf(parameters: URLSearchParams): Filters {
  return {
    query: parameters.get("q")?.trim() ?? "",
    status: ([...STATUSES, "all"] as const).find((status) => status === parameters.get("status")) ?? "live",
    kind: KINDS.find((kind) => kind === parameters.get("kind")),
    pinned: parameters.has("pinned") || undefined,
  };
}
