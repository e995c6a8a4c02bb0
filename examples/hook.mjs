// Plays Claude Code's part: sends `stilltrue hook` three prompts, and prints what the model would be given.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const cli = fileURLToPath(new URL("cli/main.js", import.meta.resolve("stilltrue")));
const project = mkdtempSync(join(tmpdir(), "shop-"));
const common = ["--db", join(project, "memory.db"), "--root", project, "--embedder", "off"];
const stilltrue = (args, input) =>
  execFileSync(process.execPath, [cli, ...args, ...common], { input, encoding: "utf8" });

function type(prompt) {
  const event = { hook_event_name: "UserPromptSubmit", session_id: "demo", cwd: project, prompt };
  const { hookSpecificOutput } = JSON.parse(
    stilltrue(["hook", "--timeout", "30"], JSON.stringify(event)) || "{}",
  );
  process.stdout.write(`> ${prompt}\n${hookSpecificOutput?.additionalContext ?? "(nothing)"}\n\n`);
}

stilltrue(["remember", "We deploy from main", "--key", "deploy-branch"]);
type("How do we deploy?");
type("Then deploy it");
stilltrue(["remember", "We deploy from release", "--key", "deploy-branch"]);
type("Go ahead");
rmSync(project, { recursive: true });
