import intersects from "semver/ranges/intersects.js";
import minVersion from "semver/ranges/min-version.js";
import validRange from "semver/ranges/valid.js";

const MAX_LENGTH = 200;
const COMPARATOR =
  /^(===?|~[=>]|[<>!]=|[<>^~=])?v?(\d+(?:\.\d+)*)((?:\.[x*])*)(?:[-+.]?[a-z][\w.+-]*|[-+]\d[\w.+-]*)?$/i;
const OR_LATER = /^v?(\d[\d.]*)(?:\.x)? ?(?:\+|(?:or|and) (?:later|newer|higher|above|up))$/i;

/** Pre-release tags are dropped, and `>` is read as `>=`, as people and PEP 440 nearly mean it. */
function comparatorOf(written: string, bareOperator: string): string | undefined {
  const [, given, digits, wildcard] = COMPARATOR.exec(written) ?? [];
  if (digits === undefined) return undefined;
  const parts = digits.split(".").slice(0, 3).map(Number);
  const version = parts.join(".");
  const operator = given ?? (wildcard ? "" : bareOperator);
  if (operator === "!=") return "";
  if (operator === "~=" || operator === "~>") return `>=${version} ${parts.slice(0, -1).join(".")}`;
  if (operator === ">") return `>=${version}`;
  return operator.startsWith("=") ? version : operator + version;
}

/**
 * A version or requirement, as people, npm, PEP 440, Poetry or Cargo write it, as a semver range.
 * Undefined for what names no version, such as `latest`, `*` or a URL.
 */
export function rangeOf(written: string, bareOperator: "" | "^" | ">=" = ""): string | undefined {
  if (written.length > MAX_LENGTH) return undefined;
  const alternatives = written
    .trim()
    .replace(/ LTS$/i, "")
    .replace(OR_LATER, ">=$1")
    .replace("≥", ">=")
    .split(/\|\|?/)
    .map((alternative) =>
      alternative
        .trim()
        .replace(/^(\S+) - (\S+)$/, ">=$1 <=$2")
        .replace(/([<>=~^]) +/g, "$1")
        .split(/[\s,]+/)
        .map((comparator) => comparatorOf(comparator, bareOperator)),
    );
  if (alternatives.flat().includes(undefined)) return undefined;
  const range = alternatives.map((comparators) => comparators.join(" ").trim()).join(" || ");
  return range !== "" && validRange(range) ? range : undefined;
}

export function isFloor(range: string): boolean {
  return range.startsWith(">=");
}

export function overlaps(claimed: string, declared: string): boolean {
  return intersects(claimed, declared);
}

/** Whether a claimed floor is high enough, as precisely as it was stated: 18+ will do for >=18.17, and 14+ will not. */
export function meetsFloor(claimed: string, required: string): boolean {
  const lowest = minVersion(required)?.version;
  const stated = claimed.slice(">=".length).split(" ", 1)[0];
  return overlaps(claimed, required) && intersects(`<=${stated}`, `>=${lowest ?? "0.0.0"}`);
}
