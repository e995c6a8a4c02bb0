import { StilltrueError } from "../model/errors.js";
import { countIn } from "../util/collections.js";
import { isRefusal, publicCodeOf } from "./failures.js";

/** The log of one request. It has nothing that the caller wrote: no path, header or body, and so no token or user. */
export interface LogEntry {
  /** When it was answered, in ISO 8601. */
  time: string;
  method: string;
  /** One of the server's own routes, or `other`. */
  route: string;
  status: number;
  /** How long the answer took, in milliseconds. */
  ms: number;
  /** The caller's, as it was given to the handler. */
  address?: string | undefined;
  /** The id of the caller's token, or `local` for someone who signed in with a code. */
  tokenId?: string | undefined;
  /** The code of the error. */
  error?: string;
  /** Why the server failed, if it was not the caller's fault. The caller is not told this. */
  cause?: string | undefined;
}

export function aboutFailure(error: unknown): Pick<LogEntry, "error" | "cause"> {
  if (isRefusal(error)) return { error: error.code };
  if (error instanceof StilltrueError) return { error: publicCodeOf(error), cause: error.message };
  if (!(error instanceof Error)) return { error: "failed" };
  // Another program's message may quote the data, so only its kind and its place are told.
  const place = error.stack?.replace(error.message, "").match(/^ +(at .*)/m)?.[1];
  return {
    error: "failed",
    cause: [error.name, "code" in error && error.code, place].filter(Boolean).join(" "),
  };
}

const BUCKETS = [
  0.001,
  0.0025,
  0.005,
  0.01,
  0.025,
  0.05,
  0.1,
  0.25,
  0.5,
  1,
  2.5,
  5,
  10,
  Number.POSITIVE_INFINITY,
];

const REQUESTS = "stilltrue_http_requests_total";
const DURATION = "stilltrue_http_request_duration_seconds";

const family = (name: string, type: string, help: string, samples: string[]) => [
  `# HELP ${name} ${help}`,
  `# TYPE ${name} ${type}`,
  ...samples.map((sample) => name + sample),
];

/** Labels are our own route names and statuses, never anything that a caller sent. */
export class Metrics {
  readonly #requests = new Map<string, number>();
  readonly #durations = new Map<string, { sum: number; counts: number[] }>();

  record(route: string, status: number, seconds: number): void {
    const labels = `route="${route}",status="${status}"`;
    countIn(this.#requests, labels);
    const { sum = 0, counts = [] } = this.#durations.get(route) ?? {};
    this.#durations.set(route, {
      sum: sum + seconds,
      counts: BUCKETS.map((bound, at) => (counts[at] ?? 0) + Number(seconds <= bound)),
    });
  }

  /** In Prometheus's text format. */
  toString(): string {
    const requests = [...this.#requests].map(([labels, count]) => `{${labels}} ${count}`);
    const durations = [...this.#durations].flatMap(([route, { sum, counts }]) => [
      ...BUCKETS.map(
        (bound, at) =>
          `_bucket{route="${route}",le="${Number.isFinite(bound) ? bound : "+Inf"}"} ${counts[at]}`,
      ),
      `_sum{route="${route}"} ${sum}`,
      `_count{route="${route}"} ${counts.at(-1)}`,
    ]);
    return [
      ...family(REQUESTS, "counter", "Requests answered.", requests),
      ...family(DURATION, "histogram", "Time until the answer began.", durations),
      ...family("process_resident_memory_bytes", "gauge", "Resident memory.", [
        ` ${process.memoryUsage.rss()}`,
      ]),
      "",
    ].join("\n");
  }
}
