import { ask, failureOf, run } from "./carry-out.js";
import { cronLine, isLineOf, withLine, wordsInLine } from "./cron-line.js";
import type { Job } from "./job.js";
import type { Plan, Scheduler, State } from "./scheduler.js";

const LIST = ["crontab", "-l"];
const REPLACE = ["crontab", "-"];

/** Vixie's and BusyBox's words for it. Any other failure must not pass for an empty table, which we would write over. */
const NO_TABLE_YET = /no crontab for|can't open .*No such file/;

/** In Latin-1, one character to a byte, so that other lines come back unchanged in any encoding. */
async function readTable(): Promise<string | undefined> {
  const { stdout, problem, isMissing } = await ask(LIST);
  if (isMissing) return undefined;
  if (problem !== undefined && !NO_TABLE_YET.test(problem)) throw failureOf(LIST, problem);
  return stdout.toString("latin1");
}

const writeTable = (table: string) => run(REPLACE, Buffer.from(table, "latin1"));

async function lineNamed(name: string): Promise<string | undefined> {
  // Someone who may not use cron has no line in it.
  const { stdout } = await ask(LIST);
  return String(stdout)
    .split("\n")
    .find((line) => isLineOf(name, line));
}

export class Cron implements Scheduler {
  readonly name = "cron";
  readonly system = false;

  plan(job: Job): Plan & { cronLine: string } {
    return { files: [], commands: [LIST, REPLACE], log: job.logFile, ...cronLine(job) };
  }

  async install(job: Job) {
    const table = await readTable();
    if (table === undefined) return "manual";
    await writeTable(withLine(table, job.name, Buffer.from(this.plan(job).cronLine).toString("latin1")));
    return "installed";
  }

  async find(name: string) {
    const line = await lineNamed(name);
    return line === undefined ? undefined : { path: "crontab", words: wordsInLine(line) };
  }

  async state(name: string): Promise<State> {
    return { active: /^\s*[^\s#]/.test((await lineNamed(name)) ?? ""), nextRun: null };
  }

  async remove(name: string) {
    const table = await readTable();
    if (table !== undefined) await writeTable(withLine(table, name));
    return [];
  }
}
