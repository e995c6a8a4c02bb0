import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { Sandbox } from "../../support/sandbox.js";
import { githubToken } from "../../text/screen/made-up.js";
import { entry, jsonLines, TRANSCRIPT } from "./transcripts.js";

test("proposes from a transcript once, and reports a secret without showing it", () => {
  const sandbox = new Sandbox();
  sandbox.write({
    "s1.jsonl": jsonLines([...TRANSCRIPT, entry(`Remember that my token is ${githubToken}`)]),
  });
  const { stdout, stderr, status } = sandbox.run(["capture", "s1.jsonl"]);
  expect(status).toBe(0);
  expect(stdout).toContain("Captured 2 memories from 3 turns by the user.");
  expect(stdout).toMatch(/The café opens at nine\n +fact · said 2025-12-01 .* from s1\.jsonl, line 2\n/);
  expect(stdout).toContain("Refused s1.jsonl, line 14");
  expect(stdout + stderr).not.toContain(githubToken);
  expect(sandbox.run(["capture", "s1.jsonl"]).stdout).toContain("Nothing new to capture");
  expect(sandbox.json(["review"]).total).toBe(2);
});

test("reads standard input, and stores nothing in a dry run", () => {
  const sandbox = new Sandbox();
  const input = JSON.stringify([{ role: "user", content: "I prefer tea." }]);
  expect(sandbox.json(["capture", "-", "--dry-run", "--source", "chat 7"], { input })).toMatchObject({
    proposed: [{ id: null, fact: "I prefer tea", source: "chat 7, message 1" }],
  });
  expect(sandbox.json(["stats"]).total).toBe(0);
});

test("reads a conversation and a config file in UTF-16", () => {
  const sandbox = new Sandbox();
  const wide = (value: unknown) => Buffer.from(`\ufeff${JSON.stringify(value)}`, "utf16le");
  sandbox.write({ "chat.json": wide([{ role: "user", content: "I prefer café au lait." }]) });
  sandbox.configure(wide({ db: "~/wide.db" }));
  expect(sandbox.json(["capture", "chat.json"]).proposed).toMatchObject([{ fact: "I prefer café au lait" }]);
  expect(existsSync(join(sandbox.home, "wide.db"))).toBe(true);
});

test("fails in one line when the file is missing", () => {
  expect(new Sandbox().run(["capture", "none.json"])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^stilltrue: .*no such file.*\[not-found\]\n$/),
  });
});

test("the example runs", () => {
  const example = fileURLToPath(new URL("../../../examples/capture.mjs", import.meta.url));
  expect(execFileSync(process.execPath, [example], { env: new Sandbox().env, encoding: "utf8" })).toBe(
    [
      "fact: We use pnpm, not npm (chat 41, message 3)",
      "procedure: Run the linter before you commit (chat 41, message 5)",
      "Live before review: 0",
      "Live after review: 2\n",
    ].join("\n"),
  );
});
