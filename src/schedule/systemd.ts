import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Notice } from "../model/memory.js";
import type { Account } from "./account.js";
import { ask, installFiles, readIfThere, run } from "./carry-out.js";
import type { Job } from "./job.js";
import type { Plan, Scheduler, State } from "./scheduler.js";
import { serviceUnit, timerUnit, wordsInService } from "./systemd-units.js";

export class Systemd implements Scheduler {
  readonly name = "systemd";
  readonly #folder: string;
  readonly #manager: string[];

  constructor(
    private readonly account: Account,
    readonly system: boolean,
  ) {
    const config = process.env.XDG_CONFIG_HOME || join(account.home, ".config");
    this.#folder = system ? "/etc/systemd/system" : join(config, "systemd", "user");
    this.#manager = system ? [] : ["--user"];
  }

  #systemctl(...words: string[]): string[] {
    return ["systemctl", ...this.#manager, ...words];
  }

  /** In a chroot, systemctl succeeds and says nothing. */
  async answers(): Promise<boolean> {
    return (await ask(this.#systemctl("show", "--property=Version"))).stdout.includes("Version=");
  }

  #lingering(): Notice[] {
    const { name } = this.account;
    if (this.system || existsSync(join("/var/lib/systemd/linger", name))) return [];
    const message = `The timer runs only while you are logged in. To run it always: loginctl enable-linger ${name}`;
    return [{ code: "no-lingering", message }];
  }

  plan(job: Job): Plan {
    const [service, timer] = [`${job.name}.service`, `${job.name}.timer`];
    const user = this.system ? this.account.name : undefined;
    return {
      files: [
        { path: join(this.#folder, service), content: serviceUnit(job, user) },
        { path: join(this.#folder, timer), content: timerUnit(job) },
      ],
      commands: [
        this.#systemctl("daemon-reload"),
        this.#systemctl("enable", timer),
        this.#systemctl("restart", timer),
      ],
      log: ["journalctl", ...this.#manager, "-u", job.name].join(" "),
      notices: this.#lingering(),
    };
  }

  install(job: Job) {
    const { files, commands } = this.plan(job);
    return installFiles(files, {
      async start() {
        for (const command of commands) await run(command);
      },
      remove: () => this.remove(job.name),
    });
  }

  async find(name: string) {
    const path = join(this.#folder, `${name}.timer`);
    const service = readIfThere(join(this.#folder, `${name}.service`));
    if (service === undefined && !existsSync(path)) return undefined;
    return { path, words: wordsInService(service ?? "") };
  }

  async state(name: string): Promise<State> {
    const asked = this.#systemctl("show", "--property=ActiveState,NextElapseUSecRealtime", `${name}.timer`);
    const shown = String((await ask(asked)).stdout);
    const [, day, time] = /^NextElapseUSecRealtime=\w+ ([\d-]+) ([\d:]+) UTC$/m.exec(shown) ?? [];
    return { active: /^ActiveState=active$/m.test(shown), nextRun: day ? `${day}T${time}.000Z` : null };
  }

  /** The files go even if no manager answers, as in a container or after `su`. */
  async remove(name: string): Promise<Notice[]> {
    const timer = `${name}.timer`;
    const { problem } = await ask(this.#systemctl("disable", "--now", timer));
    // Forgets when it last ran. Older versions lack the verb.
    await ask(this.#systemctl("clean", "--what=state", timer));
    for (const file of [join("timers.target.wants", timer), timer, `${name}.service`]) {
      rmSync(join(this.#folder, file), { force: true });
    }
    await ask(this.#systemctl("daemon-reload"));
    if (problem === undefined) return [];
    const message = `systemd did not stop the timer (${problem}). If it is loaded, it runs until systemd reloads.`;
    return [{ code: "not-stopped", message }];
  }
}
