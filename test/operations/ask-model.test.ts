import { randomBytes } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { type LanguageModel, type LanguageModelRequest, openAiModel, openStore } from "../../src/index.js";
import { askModel } from "../../src/operations/ask-model.js";
import type { Call } from "../../src/operations/operation.js";
import { serve } from "../search/embedders/support.js";

const question = { system: "Judge.", prompt: "A fact", answer: z.object({ ok: z.boolean() }) };
const failed = (cause: string) => ({
  notice: { code: "llm-failed", message: expect.stringContaining(cause) },
});

function callWith(complete: LanguageModel["complete"], llmTimeout = 60_000) {
  const requests: LanguageModelRequest[] = [];
  const llm: LanguageModel = {
    complete(request) {
      requests.push(request);
      return complete(request);
    },
  };
  return { requests, call: { llm, llmTimeout, llmSetbacks: { count: 0 } } as Call };
}

test("the model gets a schema and no secret, and its answer is validated", async () => {
  const { call, requests } = callWith(async () => ({ ok: true, more: 1 }));
  const prompt = `The token is ghp_${randomBytes(18).toString("hex")} now`;
  expect(await askModel(call, { ...question, prompt })).toEqual({ answer: { ok: true } });
  expect(requests).toMatchObject([
    { prompt: "The token is [secret] now", schema: { type: "object", required: ["ok"] } },
  ]);
});

test("a model that ignores the signal is left behind, and no copy of the call asks it again", async () => {
  const { call, requests } = callWith(() => new Promise(() => {}), 10);
  expect(await askModel({ ...call }, question)).toEqual(failed("within 0.01 s"));
  expect(await askModel({ ...call }, question)).toEqual(failed("within 0.01 s"));
  expect(requests.map(({ signal }) => signal.aborted)).toEqual([true]);
});

test("the second failure is the last, and another program's message is not repeated", async () => {
  const { call, requests } = callWith(() => {
    if (requests.length === 1) return Promise.resolve({ ok: "yes" });
    throw Object.assign(new Error("Wrong key: hunter2"), { status: 401 });
  });
  expect(await askModel(call, question)).toEqual(failed("does not have the form"));
  const second = await askModel(call, question);
  expect(second).toEqual(failed("HTTP 401"));
  expect(JSON.stringify(second)).not.toContain("hunter2");
  expect(await askModel(call, question)).toEqual(second);
  expect(requests).toHaveLength(2);
});

test("an endpoint's failure is told with its remedy", async () => {
  const url = await serve((_, response) => response.writeHead(404).end());
  const { call } = callWith(openAiModel({ url, model: "small" }).complete);
  expect(await askModel(call, question)).toEqual(failed("pull the model first"));
});

test("a store takes any object that completes, and opening asks it nothing", async () => {
  const options = { db: ":memory:", scope: "shared", embedder: false } as const;
  const { call, requests } = callWith(async () => ({}));
  const store = await openStore({ ...options, llm: call.llm, llmTimeout: 10 });
  onTestFinished(() => store.close());
  expect(requests).toEqual([]);
  await expect(openStore({ ...options, llm: {} as LanguageModel })).rejects.toThrow(
    "llm must have a complete function",
  );
});
