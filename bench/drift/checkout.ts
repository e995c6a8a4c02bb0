import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { MEMORY_FILE } from "../../src/model/memory-file.js";
import { attempt } from "../../src/util/errors.js";
import { whyGitFails } from "../../src/util/git.js";

/** `clones` has each repository as `owner+name`, or in `owner+name/repo`. */
export function cloneOf(clones: string, repo: string): string {
  const clone = resolve(clones, repo.replace("/", "+"));
  return existsSync(join(clone, "repo/HEAD")) ? join(clone, "repo") : clone;
}

/** A working tree of a repository that can be moved through its history. It never has the memory files. */
export class Checkout {
  readonly root = mkdtempSync(join(tmpdir(), "stilltrue-bench-"));

  constructor(clones: string, repo: string) {
    this.git("clone", "--quiet", "--shared", "--no-checkout", cloneOf(clones, repo), ".");
    this.git("remote", "remove", "origin");
  }

  git(...args: string[]): string {
    return execFileSync("git", args, { cwd: this.root, encoding: "utf8", maxBuffer: 2 ** 28, stdio: "pipe" });
  }

  moveTo(commit: string): void {
    // A clone that lacks its largest files has all others checked out, and then fails.
    const fault = whyGitFails(this.root, "checkout", "--quiet", "--force", "-B", "main", commit);
    if (fault && !fault.includes("unable to read sha1 file")) throw new Error(fault);
    this.git("update-ref", "refs/heads/main", commit);
    this.git("symbolic-ref", "HEAD", "refs/heads/main");
    for (const file of this.git("ls-files", "-z").split("\0"))
      if (MEMORY_FILE.test(file)) rmSync(join(this.root, file), { force: true });
  }

  /** Empty if the commit has no such file. */
  textAt(commit: string, file: string): string {
    return attempt(() => this.git("show", `${commit}:${file}`)) ?? "";
  }

  remove(): void {
    rmSync(this.root, { recursive: true, force: true });
  }
}

export const withoutBullet = (line: string) => line.trim().replace(/^(?:[-*+]|\d+\.) +/, "");

export const share = (part: number, whole: number) =>
  `${part} of ${whole} (${Math.round((100 * part) / Math.max(1, whole))}%)`;
