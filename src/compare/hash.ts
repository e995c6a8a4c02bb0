import { hash } from "node:crypto";

/** 48 bits, which both JavaScript and SQL hold exactly. A match is only a candidate: the texts are compared too. */
export function hashOf(...parts: (string | null)[]): number {
  return Number.parseInt(hash("sha256", JSON.stringify(parts)).slice(0, 12), 16);
}
