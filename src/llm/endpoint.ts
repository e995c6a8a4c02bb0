import * as z from "zod";
import { type Endpoint, endpointFailure, parseEndpoint, post, type Service } from "../util/endpoint.js";
import { type Fields, isFields, tryJson } from "../util/json.js";
import { instructionsFor, jsonIn, strictSchema } from "./json-answer.js";
import { type LanguageModel, modelFailure } from "./language-model.js";

const CHAT: Service = {
  name: "language model's",
  path: "/chat/completions",
  mostMegabytes: 1,
  longestRetryDelay: 20_000,
  remedy:
    "Check that it is a chat model, that the prompt fits its context, and that no content filter stops it.",
  failure: modelFailure,
};

/** How servers say that they do not know `json_schema`, or do not take this schema. */
const FORMAT_REFUSALS: unknown[] = [400, 422, 501];

function formatFor(schema: Fields): Fields {
  const strict = strictSchema(schema);
  return {
    type: "json_schema",
    json_schema: { name: "answer", strict: strict !== undefined, schema: strict ?? schema },
  };
}

const parts = z.array(z.object({ type: z.string(), text: z.string().optional() }));

const completionSchema = z.object({
  choices: z.array(
    z.object({
      finish_reason: z.string().nullish(),
      message: z
        .object({ content: z.union([z.string(), parts]).nullish(), refusal: z.string().nullish() })
        .nullish(),
    }),
  ),
});

const usageSchema = z.object({ usage: z.object({ prompt_tokens: z.number() }) });

/** Ollama keeps half of the context. A server that counts fewer tokens has left out what it had cached. */
const FEWEST_KEPT = 1000;

/**
 * Ollama drops what exceeds the model's context, and answers as if it had read all. A word takes at least one token,
 * so only a large cut shows. The remedy there is OLLAMA_CONTEXT_LENGTH.
 */
function wasCut(body: string, texts: string[]): boolean {
  const read = usageSchema.safeParse(tryJson(body)).data?.usage.prompt_tokens ?? 0;
  return read >= FEWEST_KEPT && read < (texts.join(" ").match(/\S+/g)?.length ?? 0);
}

function answerIn(body: string, endpoint: Endpoint): unknown {
  const choice = completionSchema.safeParse(tryJson(body)).data?.choices[0];
  const fail = (problem: string) => endpointFailure(endpoint, problem);
  if (!choice) throw fail("gave no chat completion. Check that it is OpenAI-compatible.");
  if (choice.message?.refusal) throw fail("says that the model refused to answer.");
  if (choice.finish_reason === "content_filter")
    throw fail("withheld the answer because of its content filter.");
  if (choice.finish_reason === "length") throw fail("cut the answer short. Give the model a longer context.");
  const content = choice.message?.content ?? "";
  const answer = jsonIn(
    typeof content === "string"
      ? content
      : content.map(({ type, text }) => (type === "text" ? text : "")).join(""),
  );
  if (answer === undefined) throw fail("did not answer in JSON. Try a more capable model.");
  return answer;
}

export interface OpenAiModelOptions {
  /** A server (`http://localhost:11434`), an API's base (`https://api.openai.com/v1`) or the full path. */
  url: string;
  /** The model's name there. On Azure, the deployment's. */
  model: string;
  /** Sent as a bearer token, or as `api-key` to a deployment on Azure. */
  apiKey?: string;
}

/**
 * A language model behind any OpenAI-compatible chat endpoint. The prompts are sent to it with credentials masked.
 * Names and other personal data are not masked, and erasing cannot reach what a provider keeps.
 *
 * @example
 * openAiModel({ url: "http://localhost:11434", model: "qwen3" });
 */
export function openAiModel({ url, model, apiKey }: OpenAiModelOptions): LanguageModel {
  const endpoint = parseEndpoint(CHAT, url, apiKey);
  if (!model?.trim()) throw modelFailure("The language model needs a name. Give it as model.");
  return {
    async complete(request) {
      // No temperature and no limit of tokens: reasoning models refuse the one, and servers name the other differently.
      const messages = [
        { role: "system", content: instructionsFor(request).toWellFormed() },
        { role: "user", content: request.prompt.toWellFormed() },
      ];
      const ask = (format?: Fields) =>
        post(
          endpoint,
          { model, messages, response_format: format },
          { signal: request.signal, inWords: "in time" },
        );
      const body = await ask(formatFor(request.schema)).catch((error: unknown) => {
        if (isFields(error) && FORMAT_REFUSALS.includes(error.status)) return ask();
        throw error;
      });
      if (
        wasCut(
          body,
          messages.map(({ content }) => content),
        )
      )
        throw endpointFailure(endpoint, "read only part of the prompt. Give the model a longer context.");
      return answerIn(body, endpoint);
    },
  };
}
