import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Command } from "commander";
import { expect, it } from "vitest";
import { createProgram } from "../../src/cli/program.js";
import { connectMcp } from "../support/mcp-client.js";
import { BINARY, Sandbox } from "../support/sandbox.js";
import { blocksOf, PAGES, ROOT } from "./pages.js";

const END_OF_STEP = "--- end of step ---";

/** A newcomer's shell, with this build installed globally, and the default model from this machine's cache. */
function installed(box: Sandbox): Record<string, string> {
  const prefix = box.folder("global");
  symlinkSync(ROOT, join(box.folder("global/lib/node_modules"), "stilltrue"));
  symlinkSync(BINARY, join(box.folder("global/bin"), "stilltrue"));
  return {
    ...(Object.fromEntries(
      Object.entries(process.env).filter(([name]) => /^HF_|_PROXY$|^NODE_EXTRA_CA_CERTS$/i.test(name)),
    ) as Record<string, string>),
    ...box.env,
    PATH: `${join(prefix, "bin")}:${box.env.PATH}`,
    HF_HOME: process.env.HF_HOME ?? join(homedir(), ".cache/huggingface"),
    NPM_CONFIG_PREFIX: prefix,
    STILLTRUE_EMBEDDER: "local",
  };
}

const withoutIdsAndDates = (text: string) =>
  text
    .replace(/(?<=^|\[|restore )[a-z0-9]{10}(?= {2}|\]|$)/gm, "ID")
    .replace(/(?<=in |commit )[0-9a-f]{7}\b/g, "COMMIT")
    .replace(/\d{4}-\d\d-\d\d/g, "DATE");

it("the tutorial prints what it shows, and leaves an agent that can settle the doubt", async () => {
  const box = new Sandbox();
  const blocks = blocksOf("docs/tutorial.md");
  const steps = blocks.flatMap(({ language, text }, at) =>
    language === "sh"
      ? [{ text, shown: blocks[at + 1]?.language === "text" ? blocks[at + 1]?.text : "" }]
      : [],
  );
  // An audit with findings exits 1. Any other failure ends the run.
  const script = `trap '[[ $? = 1 && $BASH_COMMAND = "stilltrue audit"* ]] || exit 2' ERR
    ${steps.map(({ text }) => `${text}echo "${END_OF_STEP}"`).join("\n")}`;
  const env = installed(box);
  const printed = execFileSync("bash", ["-c", script], { cwd: box.project, env, encoding: "utf8" });
  const outputs = withoutIdsAndDates(printed).split(`${END_OF_STEP}\n`);
  expect(outputs).toHaveLength(steps.length + 1);
  for (const [at, { text, shown = "" }] of steps.entries())
    expect(outputs[at], text).toContain(withoutIdsAndDates(shown).trimEnd());

  const shop = join(box.project, "shop");
  const agentEnv = {
    ...env,
    STILLTRUE_DB: `${shop}.db`,
    CLAUDE_PROJECT_DIR: shop,
    STILLTRUE_EMBEDDER: "off",
  };
  const { hooks } = JSON.parse(readFileSync(join(shop, ".claude/settings.json"), "utf8"));
  const event = { hook_event_name: "UserPromptSubmit", session_id: "1", prompt: "How are refunds sent?" };
  const given = execFileSync("sh", ["-c", hooks.UserPromptSubmit[0].hooks[0].command], {
    cwd: shop,
    env: agentEnv,
    input: JSON.stringify(event),
    encoding: "utf8",
  });
  const [, id] =
    /\[(\w+)\] \S+Refunds are sent through Stripe.*What this rested on has changed/.exec(given) ?? [];
  const { call } = await connectMcp(box, "legacy", agentEnv);
  const fact = "Refunds are sent by bank transfer";
  const citations = [{ path: "src/refunds.ts", text: "queueBankTransfer(order.account)" }];
  const corrected = await call("correct", { id, fact, source: "src/refunds.ts", origin: "agent", citations });
  expect(corrected).toMatchObject({ outcome: "stored" });
  const { memories } = await call("recall", { query: "refunds" });
  expect(memories).toMatchObject([{ fact, citations }]);
});

it("the README's assistant is told of the allergy", () => {
  const box = new Sandbox();
  mkdirSync(join(box.project, "node_modules"));
  symlinkSync(ROOT, join(box.project, "node_modules/stilltrue"));
  box.write({ "chef.mjs": blocksOf("README.md").find(({ language }) => language === "js")?.text ?? "" });
  const options = { cwd: box.project, env: installed(box), encoding: "utf8" } as const;
  expect(execFileSync(process.execPath, ["chef.mjs"], options)).toContain("I'm allergic to peanuts.");
});

it("the manual names only commands and flags that exist", () => {
  const program = createProgram();
  const flagsOf = (command: Command) => command.options.map(({ long }) => long);
  const lines = PAGES.flatMap((page) => [
    ...readFileSync(join(ROOT, page), "utf8").matchAll(/(?<=^|`|\$ |\$\()stilltrue ([a-z][^`#|\n]*)/gm),
  ]).filter(
    ({ index, input }) => input[index - 1] !== "\n" || input.slice(0, index).split("```").length % 2 === 0,
  );
  expect(lines.length).toBeGreaterThan(100);
  const unknown = lines.filter(([, line = ""]) => {
    const [first, second] = line.trim().split(" ");
    const command = program.commands.find((one) => one.name() === first);
    const inner = command?.commands.find((one) => one.name() === second);
    const known = [program, command, inner].flatMap((one) => (one ? flagsOf(one) : []));
    const flags = line.replace(/".*?"/g, "").match(/(?<= )--[a-z-]+/g) ?? [];
    return !command || flags.some((flag) => flag !== "--help" && !known.includes(flag));
  });
  expect(unknown.map(([line]) => line)).toEqual([]);
});
