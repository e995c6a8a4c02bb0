import type { Expectation, Verdict } from "../../model/check.js";
import { safeExcerpt } from "../evidence.js";

const MOST_BYTES = 1024 * 1024;

/** The start of what a command printed or a server sent. */
export class Output {
  readonly #chunks: Uint8Array[] = [];
  #bytes = 0;

  add(chunk: Uint8Array): void {
    if (this.#bytes < MOST_BYTES) this.#chunks.push(chunk.subarray(0, MOST_BYTES - this.#bytes));
    this.#bytes += chunk.length;
  }

  get isCut(): boolean {
    return this.#bytes > MOST_BYTES;
  }

  get text(): string {
    return Buffer.concat(this.#chunks).toString();
  }
}

export function readExpectation(
  expect: Expectation | undefined,
  codeField: "exitCode" | "status",
): { contains?: string | undefined; code?: number | undefined } {
  if (typeof expect === "string") return { contains: expect };
  if (typeof expect === "number") return { code: expect };
  return { contains: expect?.contains, code: expect?.[codeField] };
}

/** `speaker` ends in its verb: "`node --version` prints". */
export function judgeOutput(speaker: string, outputs: readonly Output[], wanted: string): Verdict {
  const texts = outputs.map(({ text }) => text);
  const quoted = `"${safeExcerpt(wanted)}"`;
  if (texts.some((text) => text.includes(wanted)))
    return { result: "holds", evidence: `${speaker} ${quoted}` };
  if (outputs.some(({ isCut }) => isCut)) {
    return {
      result: "unknown",
      evidence: `${speaker} over 1 MB, with no ${quoted} in the part that was read`,
    };
  }
  const found = texts.join("\n").trim();
  const instead = found ? `"${safeExcerpt(found)}"` : "nothing";
  return { result: "fails", evidence: `${speaker} ${instead}, not ${quoted}` };
}

export function inSeconds(milliseconds: number): string {
  return `${milliseconds / 1000} s`;
}
