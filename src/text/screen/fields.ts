import { StilltrueError } from "../../model/errors.js";
import type { Scope } from "../../model/scope.js";
import { findPersonalData } from "./personal-data.js";
import type { Detection } from "./scan.js";
import { findSecrets } from "./secrets.js";

/** A string or number found in a field. */
interface FieldText {
  field: string;
  text: string;
  /** The text as `name: "text"` where it has a name, which may be what gives it away or what clears it. */
  named: string;
}

/** The end of a name says what its value is; the cap keeps a long name over a long list cheap. */
const NAME_LENGTH = 64;
const LONGEST_ENTRY = 200;

export function withName(name: string, text: string): string {
  return `${name.slice(-NAME_LENGTH)}: "${text.replaceAll('"', "'")}"`;
}

/** In `{ name, value }`, `{ ParameterKey, ParameterValue }` and a check's `{ pointer, equals }`, one property names another. */
function nameOf(property: string, label: string | undefined): string {
  return label !== undefined && /value$|^(?:val|equals|default)$/i.test(property) ? label : property;
}

function labelOf(owner: Record<string, unknown>): string | undefined {
  const prefixed = Object.keys(owner).find((property) => /(?:name|key|label)$/i.test(property));
  const label = owner.pointer ?? owner.name ?? owner.key ?? (prefixed && owner[prefixed]);
  return typeof label === "string" ? label : undefined;
}

/** Every string, number and object key in a field, at any depth. A queue keeps deep nesting off the stack. */
export function fieldTexts(field: string, root: unknown): FieldText[] {
  const texts: FieldText[] = [];
  const seen = new Set<object>();
  const queue: { value: unknown; name?: string }[] = [{ value: root }];
  for (const { value, name } of queue) {
    if (typeof value === "string" || typeof value === "number" || typeof value === "bigint") {
      const text = String(value);
      texts.push({ field, text, named: name === undefined ? text : withName(name, text) });
    }
    if (typeof value !== "object" || value === null || seen.has(value)) continue;
    seen.add(value);
    if (Array.isArray(value)) {
      for (const item of value) queue.push({ value: item, name });
      // An entry of a map, as `Object.entries` gives it. Two tags look the same, so it is read as doubtful.
      if (
        value.length === 2 &&
        value.every((item) => typeof item === "string" && item.length <= LONGEST_ENTRY)
      )
        queue.push({ value: `| ${value.join(" | ")} |` });
      // A command's arguments give a password away only when read as one line.
      const isCommand = value.some((item) => typeof item === "string" && item.startsWith("-"));
      if (isCommand) queue.push({ value: value.filter((item) => typeof item === "string").join(" ") });
    } else {
      const owner = value as Record<string, unknown>;
      const label = labelOf(owner);
      for (const [key, item] of Object.entries(owner))
        queue.push({ value: key }, { value: item, name: nameOf(key, label) });
    }
  }
  return texts;
}

interface Refusal {
  code: "secret" | "personal-data";
  remedy: string;
  find(text: FieldText): Detection | undefined;
}

const SECRETS: Refusal = {
  code: "secret",
  remedy: "Store where it lives instead, such as $CI_TOKEN, and rotate it.",
  find: ({ text, named }) => findSecrets(text)[0] ?? (named === text ? undefined : findSecrets(named)[0]),
};

const PERSONAL_NUMBERS: Refusal = {
  code: "personal-data",
  remedy: "Leave it out, or store where the record is kept.",
  find: ({ named }) => findPersonalData(named, { allowContactDetails: true })[0],
};

const CONTACT_DETAILS: Refusal = {
  code: "personal-data",
  remedy: "Leave it out, or turn on the allowContactDetails setting.",
  find: ({ named }) => findPersonalData(named, { allowContactDetails: false })[0],
};

function refuse(texts: FieldText[], { code, remedy, find }: Refusal): void {
  for (const text of texts) {
    const label = find(text)?.label;
    if (label)
      throw new StilltrueError(
        code,
        `The field "${text.field}" contains what looks like ${label}. ${remedy}`,
      );
  }
}

/** A one-word fact is the value of its slot: "hunter2" under the key "db-password" is a password. */
function slotValue({ key, fact }: Record<string, unknown>): FieldText[] {
  if (typeof key !== "string" || typeof fact !== "string" || /\s/.test(fact)) return [];
  return [{ field: "fact", text: fact, named: withName(key, fact) }];
}

function textsOf(fields: Record<string, unknown>): FieldText[] {
  return [
    ...Object.entries(fields).flatMap(([field, value]) => fieldTexts(field, value)),
    ...slotValue(fields),
  ];
}

/** The first field that holds a credential at any depth, and what kind it is. */
export function findSecretField(
  fields: Record<string, unknown>,
): { field: string; label: string } | undefined {
  for (const text of textsOf(fields)) {
    const label = SECRETS.find(text)?.label;
    if (label) return { field: text.field, label };
  }
  return undefined;
}

/** A scope holds ids, which may be e-mail addresses or long numbers, and which its field names say nothing about. */
export function screenScope(scope: Scope): void {
  if (scope !== "shared") refuse(fieldTexts("scope", Object.values(scope)), SECRETS);
}

/**
 * Refuses a write that holds a credential (`secret`) or personal data (`personal-data`) at any depth.
 * The message names the top-level field and the kind of thing, and never the value. There is no override for a credential.
 *
 * The screen matches patterns, so it catches accidents and not someone who encodes or splits a secret on purpose. A random
 * string with no known prefix and no name beside it passes, as any id does. Names, postal addresses, birth dates and
 * health details are not detected. Realistic examples and test card numbers are refused.
 */
export function screenFields(
  fields: Record<string, unknown>,
  options: { allowContactDetails: boolean },
): void {
  const texts = textsOf(fields);
  refuse(texts, SECRETS);
  refuse(texts, PERSONAL_NUMBERS);
  if (!options.allowContactDetails) refuse(texts, CONTACT_DETAILS);
}
