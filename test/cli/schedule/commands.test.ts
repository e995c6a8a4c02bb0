import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { BINARY } from "../../support/sandbox.js";
import { githubToken } from "../../text/screen/made-up.js";
import { AWKWARD, commandInCronLine, Machine } from "./machine.js";

const install = (scheduler: string, ...more: string[]) => [
  "schedule",
  "install",
  "--scheduler",
  scheduler,
  ...more,
];
const STATUS = ["schedule", "status"];
const REMOVE = ["schedule", "remove"];
const codesOf = (notices: { code: string }[]) => notices.map(({ code }) => code);
const unitsOf = ({ home }: Machine) => join(home, ".config/systemd/user");
const unit = (machine: Machine, kind: string) =>
  readFileSync(join(unitsOf(machine), `stilltrue-maintain.${kind}`), "utf8");

describe.each([
  ["systemd", "systemctl"],
  ["launchd", "launchctl"],
  ["cron", "crontab"],
] as const)("with %s", (scheduler, program) => {
  it("installs, shows and removes one job, however often each is repeated", () => {
    const machine = new Machine(program);
    expect(machine.run(STATUS)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("Not installed"),
    });
    expect(machine.run(install(scheduler))).toMatchObject({ status: 0, stderr: "" });
    expect(machine.run(install(scheduler, "--at", "7:30")).stdout).toContain("every day at 07:30");
    expect(machine.json(STATUS)).toMatchObject({
      installed: true,
      jobs: [{ scheduler, name: "stilltrue-maintain", active: true }],
      problems: [],
    });
    expect(machine.run([...REMOVE, "--dry-run"]).stdout).toContain("Would remove stilltrue-maintain");
    expect(machine.json(REMOVE).removed).toHaveLength(1);
    expect(machine.run(REMOVE)).toMatchObject({ status: 0, stdout: expect.stringContaining("No job") });
    expect(machine.json(STATUS).installed).toBe(false);
  });

  it("gives each store a job of its own", () => {
    const machine = new Machine(program);
    const other = ["--db", join(machine.folder(AWKWARD), "memory.db")];
    machine.run(install(scheduler));
    const { name } = machine.json(install(scheduler, ...other));
    expect(name).toMatch(/^stilltrue-maintain-\w{8}$/);
    expect(machine.json(REMOVE).removed).toMatchObject([{ name: "stilltrue-maintain" }]);
    expect(machine.json([...STATUS, ...other]).jobs).toMatchObject([{ name, missing: [] }]);
  });

  it("changes nothing in a dry run", () => {
    const machine = new Machine(program);
    const { status, stdout } = machine.run(install(scheduler, "--dry-run"));
    expect(status).toBe(0);
    expect(stdout).toContain(BINARY);
    expect(readdirSync(machine.home)).toEqual([]);
    expect(machine.calls.filter((call) => call !== "crontab -l")).toEqual([]);
  });

  it("leaves no job behind when the scheduler refuses", () => {
    const machine = new Machine(program);
    machine.refuse(program);
    expect(machine.run(install(scheduler))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("Access denied"),
    });
    expect(machine.json(STATUS).installed).toBe(false);
  });
});

describe("a systemd timer", () => {
  it("is enabled and started, and tells its next run", () => {
    const machine = new Machine("systemctl");
    machine.run(install("systemd", "--backup-folder", "copies", "--keep", "30", "--skip", "embed"));
    expect(machine.calls).toEqual([
      "systemctl --user daemon-reload",
      "systemctl --user enable stilltrue-maintain.timer",
      "systemctl --user restart stilltrue-maintain.timer",
    ]);
    expect(unit(machine, "service")).toContain(
      `--backup-folder ${machine.project}/copies --keep 30 --skip embed\n`,
    );
    expect(machine.run(STATUS).stdout).toMatch(/next run +2027-03-11 04:00/);
    machine.run(REMOVE);
    expect(machine.calls).toContain("systemctl --user disable --now stilltrue-maintain.timer");
    expect(readdirSync(unitsOf(machine))).toEqual([]);
  });

  it("stays as it was when its replacement cannot be started", () => {
    const machine = new Machine("systemctl");
    machine.run(install("systemd", "--at", "05:00"));
    machine.refuse("restart");
    expect(machine.run(install("systemd", "--at", "06:00")).status).toBe(2);
    expect(unit(machine, "timer")).toContain("05:00");
  });

  it("is a system unit with a user, given --system", () => {
    const { files, commands } = new Machine().json([
      "schedule",
      "install",
      "--system",
      "--dry-run",
      "--db",
      "a.db",
    ]);
    expect(files[0].path).toMatch(/^\/etc\/systemd\/system\/stilltrue-maintain-\w+\.service$/);
    expect(files[0].content).toMatch(/^User=.+$/m);
    expect(commands[0]).toEqual(["systemctl", "daemon-reload"]);
  });

  it("runs as the person who typed sudo, on that person's store", ({ skip }) => {
    skip(process.geteuid?.() !== 0, "only root can look up another user");
    const args = ["schedule", "install", "--system", "--dry-run"];
    const machine = new Machine();
    const { files, db } = machine.json(args, { env: { SUDO_USER: "nobody" } });
    expect(files[0].content).toContain("User=nobody\n");
    expect(db).not.toContain(machine.home);
  });
});

describe("a crontab", () => {
  const THEIRS = 'MAILTO=""\n\n# caf\xe9, in Latin-1\n0 1 * * * tidy 100\\% # stilltrue-maintain-other\n';

  function withTable(table: string): Machine {
    const machine = new Machine("crontab");
    writeFileSync(join(machine.bin, "table"), table, "latin1");
    return machine;
  }

  it("keeps every other line, byte for byte", () => {
    const machine = withTable(THEIRS);
    machine.run(install("cron"));
    machine.run(install("cron", "--at", "23:59"));
    expect(machine.crontab.replace(THEIRS, "")).toMatch(/^59 23 \* \* \* .* # stilltrue-maintain\n$/);
    machine.run(REMOVE);
    expect(machine.crontab).toBe(THEIRS);
  });

  it("is not written over when it cannot be read", () => {
    const machine = withTable(THEIRS);
    machine.refuse("crontab -l");
    expect(machine.run(install("cron")).status).toBe(2);
    expect(machine.crontab).toBe(THEIRS);
  });

  it("gets a line that does the upkeep, and logs no text of a memory", () => {
    const machine = new Machine("crontab");
    machine.env.STILLTRUE_DB = join(machine.folder(AWKWARD), "memory.db");
    machine.remember("The walrus cluster serves staging");
    const { cronLine, log } = machine.json(install("cron"));
    const job = spawnSync("/bin/sh", ["-c", commandInCronLine(cronLine)], { env: { PATH: "/usr/bin:/bin" } });
    expect(job.status).toBe(0);
    expect(readFileSync(log, "utf8")).toMatch(/backup +done[\s\S]*digest +done +1 new/);
    expect(readFileSync(log, "utf8")).not.toContain("walrus");
    expect(machine.json(STATUS).lastUpkeep).toMatchObject({ failed: [] });
  });

  it("is left to the person where cron is not installed", () => {
    expect(new Machine().run(install("cron"))).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/^Nothing was installed.*\n0 4 \* \* \* /),
    });
  });
});

describe("schedule install", () => {
  it.skipIf(process.platform === "darwin")("takes systemd if it answers, and else cron", () => {
    const machine = new Machine("systemctl", "crontab");
    expect(machine.json(["schedule", "install"]).scheduler).toBe("systemd");
    machine.refuse("systemctl");
    const { scheduler, notices } = machine.json(["schedule", "install"]);
    expect(scheduler).toBe("cron");
    expect(codesOf(notices)).toEqual(["no-catch-up", "no-store", "scheduled-twice"]);
    const { status, stdout } = machine.run([...REMOVE, "--json"]);
    expect(status).toBe(2);
    expect(JSON.parse(stdout)).toMatchObject({
      removed: [{ scheduler: "systemd" }, { scheduler: "cron" }],
      notices: [{ code: "not-stopped" }],
    });
  });

  it("passes on settings, and never a key", () => {
    const machine = new Machine("systemctl");
    const key = githubToken;
    const env = { STILLTRUE_EMBEDDER: "http://localhost/v1", STILLTRUE_EMBEDDER_KEY: key, GITHUB_TOKEN: key };
    const { notices } = machine.json(
      install("systemd", "--time-zone", "Asia/Tokyo", "--agent-writes", "hold"),
      { env },
    );
    expect(unit(machine, "service")).toContain("Environment=STILLTRUE_AGENT_WRITES=hold\n");
    expect(codesOf(notices)).toContain("key-withheld");
    expect(unit(machine, "service")).toContain("Environment=STILLTRUE_TIME_ZONE=Asia/Tokyo\n");
    expect(unit(machine, "service")).toContain("Environment=STILLTRUE_EMBEDDER=off\n");
    expect(unit(machine, "service")).not.toContain(key);
  });

  it.each([
    [["--at", "24:00"], "00:00 to 23:59"],
    [["--keep", "0"], "1 or more"],
    [["--skip", "backups"], "Give any of"],
    [["--db", ":memory:"], "A store in memory"],
    [["--db", "a\nb.db"], "line break"],
    [["--backup-folder", "a\nb"], "line break"],
    [["--purge"], "--yes"],
    [["--purge", "--yes", "--user", "ada"], "every scope"],
    [["--system"], "--system is for systemd"],
    [["--actor", "agent"], "Only a person"],
  ])("refuses %j", (flags, cause) => {
    const machine = new Machine("crontab");
    expect(machine.run(install("cron", ...flags))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(cause),
    });
    expect(machine.crontab).toBe("");
  });
});

describe("schedule status", () => {
  it("exits 1 for a stopped timer and a vanished program, and makes no store", () => {
    const machine = new Machine("systemctl");
    const { db } = machine.json(install("systemd"));
    const moved = unit(machine, "service").replace(process.execPath, "/gone/node");
    machine.write({ "stilltrue-maintain.service": moved }, unitsOf(machine));
    machine.deactivate();
    expect(machine.run(STATUS)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("/gone/node, which is gone"),
    });
    expect(codesOf(machine.json(STATUS).problems)).toEqual(["vanished", "inactive"]);
    expect(existsSync(db)).toBe(false);
  });

  it("names the steps at which the last upkeep failed", () => {
    const machine = new Machine();
    machine.remember("We install with pnpm");
    machine.write({ file: "" });
    machine.run(["maintain", "--backup-folder", "file/backups"]);
    expect(machine.run(STATUS)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("failed at: backup."),
    });
  });
});

describe("as the schedulers really are", () => {
  it("launchd is given time to end a job that is running", () => {
    const machine = new Machine("launchctl");
    machine.write({ active: "", running: "" }, machine.bin);
    expect(machine.run(install("launchd"))).toMatchObject({ status: 0, stderr: "" });
  });

  it("launchd with no desktop session is named, and nothing is written", () => {
    const machine = new Machine("launchctl");
    machine.write({ headless: "" }, machine.bin);
    expect(machine.run(install("launchd")).stderr).toContain("or use --scheduler cron");
    expect(existsSync(join(machine.home, "Library"))).toBe(false);
  });

  it.each(["SHELL=/bin/tcsh", "CRON_TZ = Japan"])(
    "the cron line stands above %s, with the settings for TLS",
    (setting) => {
      const machine = new Machine("crontab");
      machine.write({ table: `SHELL=/bin/bash\n${setting}\n0 1 * * * date\n` }, machine.bin);
      machine.run(install("cron"), { env: { PGSSLROOTCERT: "system", PGSSLCERT: "me.crt" } });
      const ours = expect.stringContaining(`PGSSLROOTCERT=system PGSSLCERT=${machine.project}/me.crt `);
      expect(machine.crontab.split("\n")).toEqual(["SHELL=/bin/bash", ours, setting, "0 1 * * * date", ""]);
    },
  );
});
