import { expect, test } from "vitest";
import { StilltrueError } from "../../../src/model/errors.js";
import { screenFields } from "../../../src/text/screen/fields.js";
import { cardNumber, githubToken, hex, mixed, password } from "./made-up.js";

type Fields = Record<string, unknown>;

function refusal(fields: Fields, allowContactDetails = false) {
  try {
    screenFields(fields, { allowContactDetails });
    return undefined;
  } catch (error) {
    if (error instanceof StilltrueError) return error.toJSON();
    throw error;
  }
}

const email = "dana@acme.io";

test.for<[string, string, Fields]>([
  ["fact", "a GitHub token", { fact: `CI uses ${githubToken}` }],
  ["source", "a GitHub token", { fact: "CI is green", source: githubToken }],
  ["key", "a GitHub token", { key: githubToken }],
  ["recheckOn", "a GitHub token", { recheckOn: ["new-hire", githubToken] }],
  ["metadata", "a GitHub token", { metadata: { a: [{ b: { c: githubToken } }] } }],
  ["metadata", "a GitHub token", { metadata: { [githubToken]: true } }],
  ["metadata", "a password", { metadata: { password: "sunshine" } }],
  ["metadata", "a password", { metadata: { db: { adminPassword: [password] } } }],
  ["metadata", "a password", { metadata: { env: [{ name: "DB_PASSWORD", value: password }] } }],
  ["metadata", "a password", { metadata: { ParameterKey: "DbPassword", ParameterValue: password } }],
  ["metadata", "a password", { metadata: { env: [["DB_PASSWORD", password]] } }],
  ["metadata", "a key or token", { metadata: { apiKey: mixed(32) } }],
  ["metadata", "a PIN", { metadata: { pin: 4821 } }],
  ["checks", "a password in a command", { checks: [{ argv: ["curl", "-u", `ci:${password}`] }] }],
  ["checks", "a password", { checks: [{ type: "value", pointer: "/db/password", equals: password }] }],
  ["fact", "a password", { key: "db-password", fact: password }],
  ["reason", "a GitHub token", { fact: email, reason: githubToken }],
])("refuses %s holding %s (case %#)", ([field, label, fields]) => {
  expect(refusal(fields)).toEqual({
    code: "secret",
    message: `The field "${field}" contains what looks like ${label}. Store where it lives instead, such as $CI_TOKEN, and rotate it.`,
  });
});

test("refuses a card number, even as a number, ahead of contact details", () => {
  expect(refusal({ fact: email, metadata: { card: Number(cardNumber("4")) } })).toEqual({
    code: "personal-data",
    message:
      'The field "metadata" contains what looks like a payment card number. Leave it out, or store where the record is kept.',
  });
});

test("names the setting that allows contact details", () => {
  expect(refusal({ fact: email })).toEqual({
    code: "personal-data",
    message:
      'The field "fact" contains what looks like a personal e-mail address. Leave it out, or turn on the allowContactDetails setting.',
  });
  expect(refusal({ fact: email }, true)).toBeUndefined();
});

test.for<Fields>([
  { key: "db-password-location", fact: "The password is stored in 1Password" },
  { key: "db-password", fact: "Rotated each quarter" },
  { key: hex(32), subject: "password", fact: "Lockouts" },
  { metadata: { password: "$DB_PASSWORD", token: null, maxTokens: 4096, commit: hex(40) } },
  { metadata: { traceId: cardNumber("4"), createdAt: 1766690741000 } },
  { metadata: { tags: ["password", "oauth2-login"] } },
  { evidence: undefined, checks: [] },
])("passes %j", (fields) => {
  expect(refusal(fields)).toBeUndefined();
});

test("walks cyclic and very deep values", () => {
  const innermost: Fields = { note: githubToken };
  let metadata = innermost;
  for (let depth = 0; depth < 20_000; depth++) metadata = { metadata };
  innermost.outermost = metadata;
  expect(refusal({ metadata })?.code).toBe("secret");
});
