import { spawn } from "node:child_process";
import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import { expect, onTestFinished, vi } from "vitest";
import { BINARY, type Sandbox } from "./sandbox.js";

/** `script` lends the terminal, and takes other flags on other systems. */
export const hasTerminal = process.platform === "linux";

/** Runs the built command on a real pseudo-terminal. */
export function atTerminal(box: Sandbox, args: string) {
  const child = spawn("script", ["-qec", `"$NODE" "$BINARY" ${args}`, "/dev/null"], {
    cwd: box.project,
    env: { ...box.env, NODE: process.execPath, BINARY },
  });
  onTestFinished(() => void child.kill());
  const closed = once(child, "close");
  let screen = "";
  child.stdout.setEncoding("utf8").on("data", (text) => (screen += text));
  return {
    /** Waits until new output holds `cue`, then types. */
    async answer(cue: string, keys: string): Promise<void> {
      await vi.waitFor(() => expect(stripVTControlCharacters(screen)).toContain(cue), { timeout: 30_000 });
      screen = "";
      child.stdin.write(keys);
    },
    async end(): Promise<{ status: number; screen: string }> {
      const [status] = await closed;
      return { status, screen: stripVTControlCharacters(screen) };
    },
  };
}
