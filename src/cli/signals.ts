import { constants } from "node:os";

/** A check's command has its own process group, which Ctrl-C does not reach. An orderly exit ends it. */
export function exitOnSignals(): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.once(signal, () => process.exit(128 + constants.signals[signal]));
  }
}
