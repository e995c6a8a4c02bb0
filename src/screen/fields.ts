import { StilltrueError } from "../model/errors.js";
import type { Scope } from "../model/scope.js";
import { type FieldText, fieldTexts, withName } from "./field-texts.js";
import { findPersonalData } from "./personal-data.js";
import type { Finding } from "./scan.js";
import { findSecrets } from "./secrets.js";

interface Refusal {
  code: "secret" | "personal-data";
  remedy: string;
  find(text: FieldText): Finding | undefined;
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
      throw new StilltrueError(code, `The field "${text.field}" holds what looks like ${label}. ${remedy}`);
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
 * The message names the top-level field and the kind of thing, and never the value.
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
