import { text } from "node:stream/consumers";
import { InvalidArgumentError, Option } from "commander";
import { StilltrueError } from "../model/errors.js";
import type { Scope } from "../model/scope.js";
import type { Store } from "../store.js";

/** Well past the limit on a fact, which then gives the refusal. An endless pipe must not fill the memory. */
const MOST_PIPED_BYTES = 1024 * 1024;

export function choice(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices);
}

export const expiresOption = () =>
  new Option("-e, --expires <when>", "when it expires, such as 7d, 2027-03-31, Q3 2027 or never");

export function toNumber(value: string): number {
  if (value.trim() === "" || Number.isNaN(Number(value))) throw new InvalidArgumentError("Give a number.");
  return Number(value);
}

export function toWholeNumber(least: number, most: number) {
  return (value: string): number => {
    if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

/** For an option that is given in seconds. */
export function toMilliseconds(mostSeconds: number) {
  return (value: string): number => {
    const seconds = toNumber(value);
    if (seconds > 0 && seconds <= mostSeconds) return Math.ceil(seconds * 1000);
    throw new InvalidArgumentError(`Give seconds, above 0 and up to ${mostSeconds}.`);
  };
}

export function toJson(value: string): unknown {
  try {
    return JSON.parse(value);
  } catch {
    throw new InvalidArgumentError(`Give JSON, such as '{"ticket": 41}'.`);
  }
}

/** For an option that may be repeated, or take a list with commas. */
export function toList(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(",").map((item) => item.trim())];
}

async function* piped(): AsyncGenerator<Buffer> {
  let bytes = 0;
  for await (const chunk of process.stdin) {
    yield chunk;
    bytes += chunk.length;
    if (bytes > MOST_PIPED_BYTES) return;
  }
}

/** Words need no quotes, and a lone dash reads standard input. */
export async function typedText(words: string[]): Promise<string> {
  return words.length === 1 && words[0] === "-" ? text(piped()) : words.join(" ");
}

export const WIDER_SCOPES = ["shared", "user", "project"] as const;
export type WiderScope = (typeof WIDER_SCOPES)[number];

export function widerScope({ scope }: Store, name: WiderScope | undefined): Scope | undefined {
  if (name === undefined || name === "shared") return name;
  const id = typeof scope === "string" ? undefined : scope[name];
  if (id === undefined)
    throw new StilltrueError("invalid", `This scope has no ${name}. Name one with --${name}.`);
  return { [name]: id };
}
