import type { ActiveCheck, Verdict } from "../../model/check.js";
import { safeExcerpt } from "../evidence.js";
import { inSeconds, judgeOutput, Output, readExpectation } from "./output.js";

const TURNED_AWAY = [401, 403, 407, 408, 429];

/** A redirect, a refusal or a fault of the server says nothing about the fact. */
function isInconclusive(status: number): boolean {
  return (status >= 300 && status < 400) || status >= 500 || TURNED_AWAY.includes(status);
}

async function bodyOf({ body }: Response): Promise<Output> {
  const output = new Output();
  for await (const chunk of body ?? []) {
    output.add(chunk);
    if (output.isCut) break;
  }
  return output;
}

export async function runRequest(
  { url, expect }: Extract<ActiveCheck, { type: "http" }>,
  timeout: number,
): Promise<Verdict> {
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
    return judgeOutput(`${name} answers`, [await bodyOf(response)], contains);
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
