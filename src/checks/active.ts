import type { ActiveCheck, CheckOf, Expectation, Verdict } from "../model/check.js";
import { Output } from "../util/output.js";
import { runProgram } from "../util/programs.js";
import { safeExcerpt } from "./files.js";

function readExpectation(
  expect: Expectation | undefined,
  codeField: "exitCode" | "status",
): { contains?: string | undefined; code?: number | undefined } {
  if (typeof expect === "string") return { contains: expect };
  if (typeof expect === "number") return { code: expect };
  return { contains: expect?.contains, code: expect?.[codeField] };
}

/** `speaker` ends in its verb: "`node --version` prints". */
function judgeOutput(speaker: string, outputs: readonly Output[], wanted: string): Verdict {
  const texts = outputs.map(({ text }) => text);
  const quoted = `"${safeExcerpt(wanted)}"`;
  if (texts.some((text) => text.includes(wanted)))
    return { result: "holds", evidence: `${speaker} ${quoted}` };
  if (outputs.some(({ isCut }) => isCut)) {
    return {
      result: "unknown",
      evidence: `${speaker} over 1 MB, and ${quoted} is not in the part that was read`,
    };
  }
  const found = texts.join("\n").trim();
  const instead = found ? `"${safeExcerpt(found)}"` : "nothing";
  return { result: "fails", evidence: `${speaker} ${instead}, not ${quoted}` };
}

function inSeconds(milliseconds: number): string {
  return `${milliseconds / 1000} s`;
}

export async function runCommand(
  { argv, expect }: CheckOf<"command">,
  root: string,
  timeout: number,
): Promise<Verdict> {
  const name = `\`${safeExcerpt(argv.join(" "))}\``;
  const ending = await runProgram(argv, {
    cwd: root,
    signal: AbortSignal.timeout(Math.ceil(timeout)),
    limitInWords: `within ${inSeconds(timeout)}`,
  });
  if ("problem" in ending) return { result: "unknown", evidence: `${name} ${ending.problem}` };

  const { exitCode, outputs } = ending;
  const { contains, code } = readExpectation(expect, "exitCode");
  const exits = `${name} exits with ${exitCode}`;
  if (exitCode === (code ?? 0)) {
    if (contains === undefined) return { result: "holds", evidence: exits };
    return judgeOutput(`${name} prints`, outputs, contains);
  }
  const complaint = outputs.map(({ text }) => text.trim()).findLast(Boolean);
  // A command that broke did not get to say what the value is.
  const result = contains !== undefined && code === undefined ? "unknown" : "fails";
  return {
    result,
    evidence: `${exits}${code ? `, not ${code}` : ""}${complaint ? `: ${safeExcerpt(complaint)}` : ""}`,
  };
}

const TURNED_AWAY = [401, 403, 407, 408, 429];

/** A redirect, a refusal or a fault of the server says nothing about the fact. */
function isInconclusive(status: number): boolean {
  return (status >= 300 && status < 400) || status >= 500 || TURNED_AWAY.includes(status);
}

async function runRequest({ url, expect }: CheckOf<"http">, timeout: number): Promise<Verdict> {
  const name = safeExcerpt(url);
  const { contains, code } = readExpectation(expect, "status");
  const request = new AbortController();
  const timer = setTimeout(() => request.abort(), timeout);
  try {
    // A person allowed this address, and not wherever it may lead.
    const response = await fetch(url, { redirect: "manual", signal: request.signal });
    const answers = `${name} answers ${response.status}`;
    if (code === undefined ? !response.ok : response.status !== code) {
      const result = isInconclusive(response.status) ? "unknown" : "fails";
      return { result, evidence: code === undefined ? answers : `${answers}, not ${code}` };
    }
    if (contains === undefined) return { result: "holds", evidence: answers };
    return judgeOutput(`${name} answers`, [await Output.of(response)], contains);
  } catch {
    const problem = request.signal.aborted
      ? `did not answer within ${inSeconds(timeout)}`
      : "could not be reached";
    return { result: "unknown", evidence: `${name} ${problem}` };
  } finally {
    clearTimeout(timer);
    // Lets go of a body that was not read.
    request.abort();
  }
}

type Run<One extends ActiveCheck> = (
  check: One,
  folder: string | undefined,
  timeout: number,
) => Promise<Verdict> | undefined;

const RUNS: { [Type in ActiveCheck["type"]]: Run<CheckOf<Type>> } = {
  command: (check, folder, timeout) =>
    folder === undefined ? undefined : runCommand(check, folder, timeout),
  http: (check, _folder, timeout) => runRequest(check, timeout),
};

/** Gives no verdict for a check that needs its project's folder, when that is not at hand. */
export const runCheck: Run<ActiveCheck> = (check, folder, timeout) =>
  (RUNS[check.type] as Run<ActiveCheck>)(check, folder, timeout);
