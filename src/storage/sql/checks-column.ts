import type { AttachedCheck } from "../../model/attached-checks.js";

export function toChecksColumn(checks: readonly AttachedCheck[]): string | null {
  return checks.length > 0 ? JSON.stringify(checks.map(({ finding: _ofOneCall, ...kept }) => kept)) : null;
}

/** The schema only ensures a list. What a hand edit put there that is no check is passed over. */
export function fromChecksColumn(column: string | null): AttachedCheck[] {
  if (column === null) return [];
  return (JSON.parse(column) as (Partial<AttachedCheck> | null)[]).flatMap((entry) => {
    if (typeof entry?.check?.type !== "string") return [];
    const { check, derived, vouched, finding: _ofOneCall, ...rest } = entry;
    return [{ check, derived: derived === true, vouched: vouched === true, ...rest }];
  });
}
