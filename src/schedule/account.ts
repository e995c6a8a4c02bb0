import { statSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { join } from "node:path";
import { StilltrueError } from "../model/errors.js";

/** Whom the job runs as. */
export interface Account {
  name: string;
  uid: number;
  home: string;
}

function ownAccount(): Account {
  const uid = process.geteuid?.() ?? -1;
  try {
    return { name: userInfo().username, uid, home: homedir() };
  } catch {
    // A container may run under an id that has no name.
    return { name: String(uid), uid, home: homedir() };
  }
}

/** Node looks up only the effective user. */
function accountNamed(name: string): Account {
  try {
    process.seteuid?.(name);
    const { uid, homedir: home } = userInfo();
    return { name, uid, home };
  } catch (cause) {
    throw new StilltrueError("invalid", "SUDO_USER names no user of this machine. Unset it.", { cause });
  } finally {
    process.seteuid?.(0);
  }
}

/** Under sudo a system job is the person's who typed it. From here on, this process reads that person's settings. */
export function adoptAccount(system: boolean): Account {
  const own = ownAccount();
  const { env } = process;
  if (!system || own.uid !== 0 || !env.SUDO_USER) return own;
  const person = accountNamed(env.SUDO_USER);
  env.HOME = person.home;
  env.XDG_DATA_HOME ||= join(person.home, ".local", "share");
  env.XDG_CONFIG_HOME ||= join(person.home, ".config");
  return person;
}

/** What root wrote there, their owner could neither read nor replace. */
export function refuseRootAmongOthers({ uid }: Account, paths: readonly string[]): void {
  const foreign = uid === 0 && paths.find((path) => statSync(path, { throwIfNoEntry: false })?.uid);
  if (!foreign) return;
  throw new StilltrueError(
    "forbidden",
    `The job would run as root, and ${foreign} is another user's. Install it as that user, or with sudo and --system.`,
  );
}
