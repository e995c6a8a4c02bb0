import { dirname } from "node:path";
import { StilltrueError } from "../model/errors.js";
import type { Notice } from "../model/memory.js";
import { PLAIN_PATH } from "./environment.js";
import type { Job } from "./job.js";

/** Vixie's cron, as Debian, the BSDs and macOS have it, reads a command into 1,000 bytes. */
const LONGEST_LINE = 990;

/**
 * cron ends a command at `%` and reads `\%` as `%`. Some crons also read `\\` as `\`, and BusyBox's does neither.
 * A percent sign outside the quotes, and a backslash that ends them, reach the program alike from all.
 */
const IN_QUOTES: Record<string, string> = { "'": "'\\''", "%": "'\\%'", "\\": "\\''" };

function quoted(word: string): string {
  return /^[\w/.:@+-]+$/.test(word)
    ? word
    : `'${word.replace(/['%\\]/g, (sign) => IN_QUOTES[sign] ?? sign)}'`;
}

function lineOf({ name, at, command, env, logFile }: Job): string {
  const [hour, minute] = at.split(":").map(Number);
  const variables = Object.entries(env).map(([key, value]) => `${key}=${quoted(value)}`);
  const run = [...variables, "nice", ...command.map(quoted), ">>", quoted(logFile), "2>&1"].join(" ");
  return `${minute} ${hour} * * * umask 077; mkdir -p ${quoted(dirname(logFile))}; ${run} # ${name}`;
}

/** A long PATH loses folders from its end until the line fits. */
export function cronLine(job: Job): { cronLine: string; notices: Notice[] } {
  const folders = job.env.PATH?.split(":") ?? [];
  for (let kept = folders.length; kept >= 0; kept--) {
    const PATH = [...new Set([...folders.slice(0, kept), ...PLAIN_PATH])].join(":");
    const line = lineOf({ ...job, env: { ...job.env, PATH } });
    if (Buffer.byteLength(line) > LONGEST_LINE) continue;
    const message = `A cron line has no room for all of your PATH. Command checks get only ${PATH}`;
    return { cronLine: line, notices: kept < folders.length ? [{ code: "path-cut", message }] : [] };
  }
  throw new StilltrueError(
    "invalid",
    `The cron line would be over ${LONGEST_LINE} bytes, which cron cuts short. Use shorter paths, or another --scheduler.`,
  );
}

export function isLineOf(name: string, line: string): boolean {
  return line.trimEnd().endsWith(` # ${name}`);
}

/** The crontab without the job's line, and with `line` last. All other lines stay as they are. */
export function withLine(crontab: string, name: string, line?: string): string {
  const others = crontab === "" ? [] : crontab.replace(/\n$/, "").split("\n");
  const lines = [...others.filter((other) => !isLineOf(name, other)), ...(line === undefined ? [] : [line])];
  return lines.map((one) => `${one}\n`).join("");
}

export function wordsInLine(line: string): string[] {
  const words = line.match(/(?:'[^']*'|\\.|[^\s'\\])+/g) ?? [];
  return words.map((word) => word.replace(/'([^']*)'|\\(.)/g, "$1$2"));
}
