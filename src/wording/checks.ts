import type { Check, Expectation } from "../model/check.js";
import { inert } from "./text.js";

/** Quoted unless plain, so that a person sees where each argument ends. */
function word(text: string | undefined): string | undefined {
  return text === undefined || /^[\w@%+=:,./^~<>*?&#-]+$/.test(text) ? text : JSON.stringify(text);
}

function expected(expect: Expectation | undefined): string | undefined {
  return expect === undefined ? undefined : `=> ${JSON.stringify(expect)}`;
}

function partsOf(check: Check): (string | undefined)[] {
  switch (check.type) {
    case "path":
      return [word(check.path)];
    case "text":
      return [word(check.path), word(check.contains)];
    case "symbol":
    case "script":
      return [word(check.name), word(check.path)];
    case "value":
      return [word(check.path), word(check.pointer), JSON.stringify(check.equals)];
    case "dependency":
      return [word(check.name), word(check.version), word(check.path)];
    case "command":
      return [...[check.argv].flat().map(word), expected(check.expect)];
    case "http":
      return [word(check.url), expected(check.expect)];
    default:
      return [];
  }
}

/** Much as `--check` takes it, and never shortened. */
export function checkInWords(check: Check): string {
  return inert([check.type, ...partsOf(check)].filter((part) => part !== undefined).join(" "));
}
