import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Account } from "./account.js";
import { ask, installFiles, readIfThere, run } from "./carry-out.js";
import type { Job } from "./job.js";
import { propertyList, wordsInPropertyList } from "./launchd-plist.js";
import type { Plan, Scheduler, State } from "./scheduler.js";

export class Launchd implements Scheduler {
  readonly name = "launchd";
  readonly system = false;
  readonly #domain: string;

  constructor(private readonly account: Account) {
    this.#domain = `gui/${account.uid}`;
  }

  #path(name: string): string {
    return join(this.account.home, "Library", "LaunchAgents", `${name}.plist`);
  }

  #launchctl(verb: string, name: string): string[] {
    return ["launchctl", verb, `${this.#domain}/${name}`];
  }

  plan(job: Job): Plan {
    const path = this.#path(job.name);
    return {
      files: [{ path, content: propertyList(job) }],
      commands: [
        this.#launchctl("bootout", job.name),
        this.#launchctl("enable", job.name),
        ["launchctl", "bootstrap", this.#domain, path],
      ],
      log: job.logFile,
      notices: [],
    };
  }

  install(job: Job) {
    const { files, commands } = this.plan(job);
    return installFiles(files, {
      async start() {
        mkdirSync(dirname(job.logFile), { recursive: true, mode: 0o700 });
        // bootout fails when there is nothing to unload.
        for (const command of commands) await (command[1] === "bootout" ? ask : run)(command);
      },
      remove: () => this.remove(job.name),
    });
  }

  async find(name: string) {
    const path = this.#path(name);
    const list = readIfThere(path);
    return list === undefined ? undefined : { path, words: wordsInPropertyList(list) };
  }

  async state(name: string): Promise<State> {
    return { active: (await ask(this.#launchctl("print", name))).problem === undefined, nextRun: null };
  }

  async remove(name: string) {
    if ((await this.state(name)).active) await run(this.#launchctl("bootout", name));
    rmSync(this.#path(name), { force: true });
    return [];
  }
}
