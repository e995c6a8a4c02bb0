import { unescape as percentDecode } from "node:querystring";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "./errors.js";
import { Output } from "./output.js";

/** What differs between one part of OpenAI's API and another. */
export interface Service {
  /** For messages: "embeddings". */
  name: string;
  path: string;
  mostMegabytes: number;
  /** In milliseconds. A server that asks for a longer wait is not tried again. */
  longestRetryDelay: number;
  /** What to do when the server finds fault with the request itself. */
  remedy: string;
  failure(message: string): Error;
}

export interface Endpoint {
  service: Service;
  url: URL;
  headers: Record<string, string>;
}

const RETRY_DELAYS_MS = [250, 1000];

const AZURE_HOST = /\.(?:openai|cognitiveservices|services\.ai)\.azure\.(?:com|us|cn)$/;
const isDeployment = ({ pathname }: URL) => pathname.includes("/openai/deployments/");

/** Azure's portal and Ollama's manual show addresses that lie beside their OpenAI-compatible API. */
function baseOf({ hostname, port, pathname }: URL): string {
  const path = pathname.replace(/\/+$/, "");
  if (AZURE_HOST.test(hostname) && /^(?:\/openai)?$/.test(path)) return "/openai/v1";
  // Other servers have the compatible API under /api.
  const isOllama = port === "11434" || hostname === "ollama.com";
  const native = isOllama
    ? /^\/api(?:\/(?:embed|embeddings|chat|generate))?$/
    : /^\/api\/(?:embed|generate)$/;
  return path === "" || native.test(path) ? "/v1" : path;
}

/** Takes a server's address, an API's base or the full path. Credentials move from the URL to a header. */
export function parseEndpoint(service: Service, address: string, apiKey?: string): Endpoint {
  const { name, path, failure } = service;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw failure(`The ${name} URL is not an http or https URL. Give one like http://localhost:11434/v1.`);
  }
  const base = baseOf(url);
  url.pathname = base.endsWith(path) ? base : base + path;

  const headers: Record<string, string> = { "content-type": "application/json" };
  const key = apiKey?.trim();
  if (key) {
    // `fetch` would quote such a key in its error.
    if (/[^ -~]/.test(key)) throw failure(`The ${name} key has a line break or is not ASCII. Copy it again.`);
    // There Azure takes as a bearer token only one from Entra ID, which is a JWT.
    if (isDeployment(url) && !/^eyJ[^.]*\.[^.]+\./.test(key)) headers["api-key"] = key;
    else headers.authorization = `Bearer ${key}`;
  } else if (url.username || url.password) {
    const credentials = percentDecode(`${url.username}:${url.password}`);
    headers.authorization = `Basic ${Buffer.from(credentials).toString("base64")}`;
  }
  url.username = "";
  url.password = "";
  return { service, url, headers };
}

/** Names the origin alone and keeps no cause: a path, a query or an answer may hold a key or the texts. */
export function endpointFailure({ service, url }: Endpoint, problem: string): Error {
  return service.failure(`The ${service.name} endpoint at ${url.origin} ${problem}`);
}

interface Limit {
  /** Covers the retries too. */
  signal: AbortSignal | undefined;
  /** Completes "did not answer …". */
  inWords: string;
}

/**
 * Returns the body of a successful answer. The error for any other has its `status`.
 * Unlike the download of a model, it ignores HTTPS_PROXY: `fetch` takes no proxy agent.
 */
export async function post(endpoint: Endpoint, request: object, { signal, inWords }: Limit): Promise<string> {
  const { service, url, headers } = endpoint;
  const body = JSON.stringify(request);
  let outcome: Output | number | undefined;
  try {
    for (let attempt = 0; outcome === undefined; attempt++) {
      const response = await fetch(url, { method: "POST", headers, body, signal, redirect: "manual" });
      if (response.ok) {
        outcome = await Output.of(response, service.mostMegabytes);
        break;
      }
      await response.body?.cancel();
      const delay = retryDelay(response, attempt);
      if (delay > service.longestRetryDelay) outcome = response.status;
      else await sleep(delay, undefined, { signal });
    }
  } catch (error) {
    const problem = signal?.aborted
      ? `did not answer ${inWords}`
      : `cannot be reached (${codeOf(error instanceof Error && error.cause) ?? "the connection failed"})`;
    throw endpointFailure(endpoint, `${problem}. Check the URL and that the server is running.`);
  }
  if (typeof outcome === "number") {
    const problem = `answered HTTP ${outcome}. ${remedyFor(outcome, url) ?? service.remedy}`;
    throw Object.assign(endpointFailure(endpoint, problem), { status: outcome });
  }
  if (!outcome.isCut) return outcome.text;
  throw endpointFailure(
    endpoint,
    `sent over ${service.mostMegabytes} MB. Check that it is OpenAI-compatible.`,
  );
}

/** Infinite if it is not worth trying again. */
function retryDelay({ status, headers }: Response, attempt: number): number {
  const mayPass = status === 408 || status === 429 || (status >= 500 && status !== 501);
  const usual = RETRY_DELAYS_MS[attempt];
  if (usual === undefined || !mayPass) return Infinity;
  // Seconds or a date. OpenAI's and Azure's own header is finer.
  const after = headers.get("retry-after") ?? "0";
  const asked = Number.isNaN(Number(after)) ? Date.parse(after) - Date.now() : Number(after) * 1000;
  return Math.max(usual, Number(headers.get("retry-after-ms")) || asked || 0);
}

function remedyFor(status: number, url: URL): string | undefined {
  if (status < 400) return "Redirects are not followed: give the final URL.";
  if (status === 401 || status === 403) return "Check the API key.";
  if (status === 404 && isDeployment(url))
    return "Check the deployment's name, and ?api-version= in the URL.";
  if (status === 404 && AZURE_HOST.test(url.hostname)) return "Give the deployment's name as the model.";
  if (status === 404) return "Check the URL and the model's name; with Ollama, pull the model first.";
  if (status === 429) return "Check your quota, or try again later.";
  return status >= 500 && status !== 501 ? "Try again later, or look at the server's log." : undefined;
}
