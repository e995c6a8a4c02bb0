import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Notice } from "../../model/memory.js";
import { ask, installFiles, readIfThere, runOrFail } from "./carry-out.js";
import type { Account, InstallPlan, Job, JobState, Scheduler } from "./job.js";

const HEADER =
  "# Written by `stilltrue schedule install`, which replaces it. Add to it with `systemctl edit`.";

/** systemd.syntax(7). Specifiers such as %h are expanded inside quotes too. */
function quoted(word: string): string {
  return /^[\w/.:=@+-]+$/.test(word) ? word : `"${word.replace(/["\\]/g, "\\$&").replaceAll("%", "%%")}"`;
}

/** systemd refuses a program whose path has a quote or a backslash, and does not read `$$` in it as `$`. */
function commandLine(command: readonly string[]): string {
  const launcher = /["'\\$]/.test(command[0] ?? "") ? ["/bin/sh", "-c", 'exec "$@"', "sh"] : [];
  return [...launcher, ...command].map((word) => quoted(word.replace(/\$/g, "$&$&"))).join(" ");
}

/** `user` is for a system unit. Node also exits 1 when its script is gone, which only `schedule status` then shows. */
export function serviceUnit({ name, command, env }: Job, user?: string): string {
  const identity = user === undefined ? [] : [`User=${user}`];
  const variables = Object.entries(env).map(([key, value]) => `Environment=${quoted(`${key}=${value}`)}`);
  return `${HEADER}
[Unit]
Description=Upkeep of a stilltrue store

[Service]
Type=oneshot
${[...identity, ...variables].join("\n")}
ExecStart=${commandLine(command)}
# Exit 1 means that a memory fails its checks.
SuccessExitStatus=1
SyslogIdentifier=${name}
TimeoutStartSec=12h
UMask=0077
Nice=10
IOSchedulingClass=best-effort
IOSchedulingPriority=7
`;
}

export function timerUnit({ at }: Job): string {
  return `${HEADER}
[Unit]
Description=Daily upkeep of a stilltrue store

[Timer]
OnCalendar=*-*-* ${at}:00
Persistent=true

[Install]
WantedBy=timers.target
`;
}

export function wordsInService(unit: string): string[] {
  const line = /^ExecStart=(.*)/m.exec(unit)?.[1] ?? "";
  return [...line.matchAll(/"((?:\\.|[^"\\])*)"|\S+/g)].map(([plain, inner]) =>
    (inner ?? plain).replace(/\\(.)|%(%)|\$(\$)/g, "$1$2$3"),
  );
}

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

  plan(job: Job): InstallPlan {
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
        for (const command of commands) await runOrFail(command);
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

  async state(name: string): Promise<JobState> {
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
