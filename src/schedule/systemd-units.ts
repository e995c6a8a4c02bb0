import type { Job } from "./job.js";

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

/** `user` is for a system unit. */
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
