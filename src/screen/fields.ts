import { StilltrueError } from "../model/errors.js";
import { findPersonalData } from "./personal-data.js";
import type { Finding } from "./scan.js";
import { findSecrets } from "./secrets.js";

interface FieldText {
  field: string;
  text: string;
}

/** The end of a name says what its value is; the cap keeps a long name over a long list cheap. */
const NAME_LENGTH = 64;

/** Every text in a value. A nested one is also spelt `name: "value"`, since the name may be what gives it away. */
function textsIn(root: unknown): string[] {
  const texts: string[] = [];
  const seen = new Set<object>();
  const queue: { value: unknown; name?: string }[] = [{ value: root }];
  for (const { value, name } of queue) {
    if (typeof value === "string" || typeof value === "number" || typeof value === "bigint") {
      texts.push(String(value));
      if (name !== undefined) texts.push(`${name.slice(-NAME_LENGTH)}: ${JSON.stringify(String(value))}`);
    } else if (typeof value === "object" && value !== null && !seen.has(value)) {
      seen.add(value);
      if (Array.isArray(value)) {
        // An argv gives its password away only when read as one line.
        if (value.every((item) => typeof item === "string")) texts.push(value.join(" "));
        for (const item of value) queue.push({ value: item, name });
      } else {
        for (const [key, item] of Object.entries(value))
          queue.push({ value: key }, { value: item, name: key });
      }
    }
  }
  return texts;
}

function firstFinding(texts: FieldText[], find: (text: string) => Finding[]): string | undefined {
  for (const { field, text } of texts) {
    const [finding] = find(text);
    if (finding) return `The field "${field}" holds what looks like ${finding.label}`;
  }
  return undefined;
}

/**
 * Refuses a write that holds a credential (`secret`) or personal data (`personal-data`) at any depth.
 * The message names the top-level field and the kind of thing, and never the value.
 */
export function screenFields(
  fields: Record<string, unknown>,
  options: { allowContactDetails: boolean },
): void {
  const texts = Object.entries(fields).flatMap(([field, value]) =>
    textsIn(value).map((text) => ({ field, text })),
  );

  const secret = firstFinding(texts, findSecrets);
  if (secret) {
    throw new StilltrueError(
      "secret",
      `${secret}. Store where it lives instead, such as $CI_TOKEN, and rotate it.`,
    );
  }
  if (!firstFinding(texts, (text) => findPersonalData(text, options))) return;

  // What no setting allows comes first, so that following the remedy never leads to a second refusal.
  const number = firstFinding(texts, (text) => findPersonalData(text, { allowContactDetails: true }));
  const message = number
    ? `${number}. Leave it out, or store where the record is kept.`
    : `${firstFinding(texts, (text) => findPersonalData(text, options))}. Leave it out, or turn on the allowContactDetails setting.`;
  throw new StilltrueError("personal-data", message);
}
