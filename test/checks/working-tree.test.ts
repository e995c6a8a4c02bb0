import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { probe } from "../../src/checks/probe.js";
import { MAX_FILE_BYTES } from "../../src/checks/tree/reading.js";
import { treeAt } from "../../src/checks/working-tree.js";
import { projectWith } from "./probing.js";

describe("reading", () => {
  it("drops a BOM and CRs, and tells a missing file", () => {
    const { files } = projectWith({ "a.txt": "\uFEFFone\r\ntwo" });
    expect(files.read("a.txt")).toBe("one\ntwo");
    expect([files.read("b/c.txt"), files.read("a.txt/d")]).toEqual(Array(2).fill({ problem: "missing" }));
  });

  it("follows links only while they stay inside", () => {
    const { sandbox, files } = projectWith({ "a.txt": "inside" });
    sandbox.write({ "private.txt": "outside" }, sandbox.home);
    const links = {
      near: "a.txt",
      far: "../home/private.txt",
      away: "../home",
      loop: "loop",
      broken: "../no",
    };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(sandbox.project, name));
    expect(files.read("near")).toBe("inside");
    const paths = [
      "far",
      "away/private.txt",
      "away/absent",
      "loop",
      "loop/a",
      "broken",
      "../home",
      "~/a",
      "a\0",
    ];
    for (const path of [...paths, join(sandbox.home, "private.txt")]) {
      expect(files.read(path), path).toMatchObject({ problem: "unreadable" });
      expect(files.exists(path), path).toBeUndefined();
    }
    expect(files.list()).not.toContain("away/private.txt");
  });

  it("reads no FIFO, folder, large, binary or UTF-16 file", () => {
    const { sandbox, files } = projectWith({
      large: "x".repeat(MAX_FILE_BYTES + 1),
      binary: "a\0",
      "dir/a": "",
    });
    writeFileSync(join(sandbox.project, "wide"), Buffer.from("\uFEFF日本", "utf16le"));
    execFileSync("mkfifo", [join(sandbox.project, "pipe")]);
    for (const path of ["large", "binary", "dir", "wide", "pipe"]) {
      expect(files.read(path), path).toMatchObject({ problem: "unreadable" });
      expect(files.exists(path)).toBe(true);
    }
    expect(files.list()).toContain("large");
  });

  it("tells nothing of a root that does not exist", () => {
    const files = treeAt(join(projectWith({}).sandbox.top, "gone"));
    expect([files.exists("a"), files.list()]).toEqual([undefined, []]);
    expect(probe({ type: "symbol", name: "a" }, files).result).toBe("unknown");
    expect(probe({ type: "path", path: "a" }, files).result).toBe("unknown");
  });
});

describe("listing", () => {
  it("gives tracked and untracked files, but none that is ignored or deleted", () => {
    const { sandbox, files } = projectWith({ ".gitignore": "made/\n", "app/é.ts": "", "app/old.ts": "" });
    sandbox.commit("Start");
    sandbox.write({ "app/new.ts": "", "made/out.js": "" });
    rmSync(join(sandbox.project, "app/old.ts"));
    expect(files.list()).toEqual([".gitignore", "app/new.ts", "app/é.ts"]);
    expect(treeAt(join(sandbox.project, "app")).list()).toEqual(["new.ts", "é.ts"]);
    expect(treeAt(join(sandbox.project, "made")).list()).toEqual(["out.js"]);
  });

  it("walks past installed and built files when git is not installed", () => {
    const { sandbox, files } = projectWith({
      "a.py": "",
      "node_modules/b.js": "",
      "py/pyvenv.cfg": "",
      "dist/c": "",
    });
    sandbox.commit("Start");
    vi.stubEnv("PATH", sandbox.home);
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(files.list()).toEqual(["a.py"]);
  });

  it.each([true, false])("sees each change at once, and only a change (git: %s)", (withGit) => {
    const { sandbox, files } = projectWith({ "a.ts": "0", ".gitignore": "*.log\n", "logs/a.log": "" });
    mkdirSync(join(sandbox.project, "empty/deep"), { recursive: true });
    if (withGit) sandbox.commit("Start");
    const changes = [
      ...[1, 2, 3].map((digit) => () => sandbox.write({ "a.ts": String(digit) })),
      () => sandbox.write({ "empty/deep/b.ts": "" }),
      () => sandbox.write({ "logs/c.ts": "" }),
      () => rmSync(join(sandbox.project, "a.ts")),
    ];
    for (const change of changes) {
      const before = files.list();
      expect(files.list()).toBe(before);
      change();
      expect(files.list()).not.toBe(before);
    }
    expect(treeAt(`${sandbox.project}/`)).toBe(files);
  });

  it("keeps its array when only an ignored file is added", () => {
    const { sandbox, files } = projectWith({ ".gitignore": "*.log\n" });
    sandbox.commit("Start");
    const before = files.list();
    sandbox.write({ "a.log": "" });
    expect(files.list()).toBe(before);
  });

  it("looks at a large tree again after two seconds", () => {
    vi.useFakeTimers({ toFake: ["performance"] });
    onTestFinished(() => void vi.useRealTimers());
    const { sandbox, files } = projectWith(
      Object.fromEntries(Array.from({ length: 501 }, (_, n) => [`${n}.ts`, ""])),
    );
    const before = files.list();
    sandbox.write({ "new.ts": "" });
    expect(files.list()).toBe(before);
    vi.advanceTimersByTime(2000);
    expect(files.list()).toContain("new.ts");
  });
});

it("looks into a submodule, and says nothing of one that is not checked out", () => {
  const { sandbox, files, check } = projectWith({ "app/a.ts": "" });
  const library = sandbox.folder("library");
  sandbox.write({ "b.ts": "function shipOrder() {}" }, library);
  sandbox.commit("Start", library);
  sandbox.commit("Start");
  sandbox.git(["-c", "protocol.file.allow=always", "submodule", "add", library, "app/lib"]);
  sandbox.commit("Add the library");
  const app = treeAt(join(sandbox.project, "app"));
  expect(files.list()).toContain("app/lib/b.ts");
  expect(app.list()).toContain("lib/b.ts");
  expect(check({ type: "path", path: "app/lib/c.ts" }).result).toBe("fails");

  sandbox.git(["submodule", "deinit", "app/lib"]);
  expect(check({ type: "path", path: "app/lib/b.ts" }).result).toBe("unknown");
  expect(probe({ type: "path", path: "lib/b.ts" }, app).result).toBe("unknown");
  expect(check({ type: "symbol", name: "shipOrder" }).result).toBe("unknown");
});

it("says nothing of what a sparse checkout leaves out", () => {
  const { sandbox, check } = projectWith({ "app/a.ts": "", "lib/b.ts": "function shipOrder() {}" });
  sandbox.commit("Start");
  sandbox.git(["sparse-checkout", "set", "app"]);
  expect(check({ type: "path", path: "lib/b.ts" }).result).toBe("unknown");
  expect(check({ type: "symbol", name: "shipOrder" }).result).toBe("unknown");
  expect(check({ type: "path", path: "app/c.ts" }).result).toBe("fails");
});
