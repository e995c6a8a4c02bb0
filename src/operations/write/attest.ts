import { isLive } from "../../model/ageing.js";
import type { Notice } from "../../model/memory.js";
import type { MemoryRecord } from "../../model/record.js";
import type { QuotedFact } from "../../text/speech/support.js";
import { withTimeLimit } from "../../util/errors.js";
import { findLive } from "../lookup.js";
import type { Call } from "../operation.js";
import { type Draft, readsLikeCommand } from "./draft.js";

/** What became of an agent's quote. The quote itself is never stored. */
export interface Attestation {
  attested: boolean;
  notices: Notice[];
}

interface Attested {
  call: Call;
  attestation?: Attestation;
}

function concluded(call: Call, whyNot: string | undefined): Attested {
  if (whyNot === undefined)
    return { call: { ...call, attested: true }, attestation: { attested: true, notices: [] } };
  const message = `The quote is not attested: ${whyNot}. This counts as an agent's report.`;
  return { call, attestation: { attested: false, notices: [{ code: "not-attested", message }] } };
}

async function whyNotAttested(
  { attest, judgeTimeout }: Call,
  quote: string,
  claim: QuotedFact,
): Promise<string | undefined> {
  if (!attest) return "this agent or application cannot show what the user typed";
  if ((await withTimeLimit(judgeTimeout, () => attest(quote))) !== true)
    return "it is not among the user's own statements, or it leaves out a condition or denial that they typed";
  const { whyUnsupported } = await import("../../text/speech/support.js");
  return whyUnsupported(quote, claim);
}

/** The quote covers the fact alone, so no other field may ride on it. */
function whyNotCoverable({ record }: Draft): string | undefined {
  if (record.origin !== "user") return "origin is not user";
  return readsLikeCommand({ ...record, fact: "" })
    ? "a field besides the fact reads like a command"
    : undefined;
}

/** Drafts a write, as the person's own if the quote bears it out. */
export async function attestWrite(
  call: Call,
  quote: string | undefined,
  draftAs: (call: Call) => Promise<Draft>,
  corrects?: MemoryRecord,
): Promise<Attested & { draft: Draft }> {
  const draft = await draftAs(call);
  if (quote === undefined || call.actor === "person") return { call, draft };
  const { fact, scope, key, expiresAt } = draft.record;
  const onKey = key === null ? [] : await call.storage.read((db) => db.onKey(scope, key));
  const replaces = [...(corrects ? [corrects] : []), ...onKey.filter((holder) => isLive(holder, call.now))];
  const claim = { fact, ends: expiresAt !== null, replaces };
  const conclusion = concluded(call, whyNotCoverable(draft) ?? (await whyNotAttested(call, quote, claim)));
  return { ...conclusion, draft: conclusion.call.attested ? await draftAs(conclusion.call) : draft };
}

export async function attestConfirmation(
  call: Call,
  quote: string | undefined,
  id: string,
): Promise<Attested> {
  if (quote === undefined || call.actor === "person") return { call };
  const { fact, expiresAt } = await call.storage.read((db) => findLive(db, call, id));
  return concluded(call, await whyNotAttested(call, quote, { fact, ends: expiresAt !== null, replaces: [] }));
}

export function withAttestation<Result extends { notices: Notice[] }>(
  attestation: Attestation | undefined,
  result: Result,
): Result & { attested?: boolean } {
  if (!attestation) return result;
  return { ...result, attested: attestation.attested, notices: [...result.notices, ...attestation.notices] };
}
