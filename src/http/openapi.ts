import { readFile } from "node:fs/promises";
import * as z from "zod";
import { SCOPE_FIELDS } from "../model/scope.js";
import { writeInput } from "../operations/input/write.js";
import { loadOperation, type Verb } from "../operations/registry.js";
import { VERSION } from "../util/version.js";
import { type Exposure, REMOTE_VERBS } from "./gate.js";
import { LONGEST_USER, USER_HEADER } from "./service.js";

/** Where the operation checks each item by itself, so that its own schema says less than a client needs. */
const RICHER: Partial<Record<Verb, z.ZodRawShape>> = { rememberMany: { inputs: z.array(writeInput) } };

const FAILURE = { $ref: "#/components/responses/Failure" };

const json = (schema: object) => ({ "application/json": { schema } });

const USER = {
  name: USER_HEADER,
  in: "header",
  description: `The user for whom a service token acts: an id of at most ${LONGEST_USER} characters, percent-encoded as UTF-8. A service token must send it, and no other may.`,
  schema: { type: "string", minLength: 1 },
};

/** What scripts/build-answers.mjs makes of the verbs' result types. */
interface Answers {
  byVerb: Partial<Record<Verb, object>>;
  schemas: Record<string, object>;
}

/** The same file from src/http, dist/http and dist/cli. */
const ANSWERS = new URL("../../dist/answers.json", import.meta.url);

const scopeFields = Object.fromEntries(SCOPE_FIELDS.map((name) => [name, { type: "string", minLength: 1 }]));
const SCOPE = {
  anyOf: [
    { const: "shared" },
    { type: "object", properties: scopeFields, minProperties: 1, additionalProperties: false },
  ],
};

/** A scope is checked by a function, which has no JSON Schema of its own. */
const acceptsScope = (schema: z.ZodType) =>
  schema.safeParse("shared").success && !schema.safeParse({}).success;

function schemaOf(schema: z.ZodType): object {
  const { $schema: _dialect, ...described } = z.toJSONSchema(schema, {
    io: "input",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      if (zodSchema instanceof z.ZodCustom && acceptsScope(zodSchema)) Object.assign(jsonSchema, SCOPE);
      // JSON carries a time as text.
      if (zodSchema instanceof z.ZodDate) Object.assign(jsonSchema, { type: "string", format: "date-time" });
    },
  });
  return described;
}

async function pathOf(verb: Verb, { summary, effect, withholds }: Exposure, answer: object = {}) {
  const { input, access } = await loadOperation(verb);
  const fields = Object.entries({ ...input.shape, ...RICHER[verb] }).filter(
    ([name]) => !withholds.includes(name),
  );
  const needs = [
    verb === "export" && "is a service token",
    access === "person" && "has a person's rights",
    effect === "writes" && "is not read-only",
  ].filter(Boolean);
  const post = {
    operationId: verb,
    summary,
    description: needs.length > 0 ? `Needs a token that ${needs.join(" and ")}.` : "Any token may call it.",
    tags: [effect],
    parameters: [{ $ref: "#/components/parameters/User" }],
    requestBody: { content: json(schemaOf(z.strictObject(Object.fromEntries(fields)))) },
    responses: {
      200: {
        description: "The library's answer.",
        content: verb === "export" ? { "text/plain": { schema: { type: "string" } } } : json(answer),
      },
      default: FAILURE,
    },
  };
  return [`/v1/${verb}`, { post }] as const;
}

export async function describeApi(): Promise<object> {
  const { byVerb, schemas }: Answers = JSON.parse(await readFile(ANSWERS, "utf8"));
  const paths = [...REMOTE_VERBS].map(([verb, exposure]) => pathOf(verb, exposure, byVerb[verb]));
  const up = {
    description: "The store can be read.",
    content: json(schemaOf(z.object({ status: z.literal("ok") }))),
  };
  const health = { operationId: "serverHealth", summary: "Whether the store can be read.", security: [] };
  return {
    openapi: "3.1.0",
    info: { title: "stilltrue", version: VERSION, description: "Memory for AI agents that stays true." },
    security: [{ token: [] }],
    paths: {
      ...Object.fromEntries(await Promise.all(paths)),
      "/health": { get: { ...health, responses: { 200: up, default: FAILURE } } },
    },
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      parameters: { User: USER },
      responses: {
        // The same as a failure within a batch.
        Failure: {
          description: "A refusal or a failure.",
          content: json({ $ref: "#/components/schemas/Failure" }),
        },
      },
      schemas,
    },
  };
}
