import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { Sandbox } from "../../support/sandbox.js";

it("the example shows a memory once, and then its correction", () => {
  const example = fileURLToPath(new URL("../../../examples/hook.mjs", import.meta.url));
  const output = execFileSync(process.execPath, [example], { env: new Sandbox().env, encoding: "utf8" });
  expect(output.trim().split("\n\n")).toEqual([
    expect.stringContaining('"We deploy from main"'),
    "> Then deploy it\n(nothing)",
    expect.stringMatching(/is no longer live.*\n.*"We deploy from release"/),
  ]);
});
