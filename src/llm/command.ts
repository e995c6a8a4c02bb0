import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { oneLine, shortened } from "../text/display/values.js";
import { maskSecrets } from "../text/screen/secrets.js";
import { attempt } from "../util/errors.js";
import { findRepository } from "../util/git.js";
import { runProgram } from "../util/programs.js";
import { instructionsFor, jsonIn } from "./json-answer.js";
import { INSIDE_MODEL, type LanguageModel, modelFailure } from "./language-model.js";

/** An agent looks upwards for a project's instructions, and TMPDIR may point into one. */
function emptyFolder(): string {
  for (const place of [tmpdir(), "/tmp"]) {
    const parent = attempt(() => realpathSync(place));
    const folder =
      parent && !findRepository(parent) && attempt(() => mkdtempSync(join(parent, "stilltrue-llm-")));
    if (folder) return folder;
  }
  throw modelFailure(
    "The language model's command needs a temporary folder outside any repository. Set TMPDIR.",
  );
}

/** Our own keys and store, and what leads back to the project. */
const WITHHELD = /^(?:STILLTRUE_.*|PGPASSWORD|GIT_.*|OLDPWD|INIT_CWD|CLAUDE_PROJECT_DIR)$/;

interface Run {
  argv: readonly string[];
  input: string;
  env?: NodeJS.ProcessEnv;
  signal: AbortSignal;
}

async function answerOf({ argv, input, env, signal }: Run): Promise<unknown> {
  // An argument may be a key.
  const fail = (problem: string) =>
    modelFailure(`The language model's command, ${oneLine(basename(argv[0] ?? ""))}, ${problem}`);
  const withheld = Object.keys(process.env).filter((name) => WITHHELD.test(name));
  const cwd = emptyFolder();
  const clearUp = () => attempt(() => rmSync(cwd, { recursive: true, force: true, maxRetries: 2 }));
  const running = runProgram(argv, {
    cwd,
    env: {
      ...Object.fromEntries(withheld.map((name) => [name, undefined])),
      ...env,
      PWD: cwd,
      [INSIDE_MODEL]: "1",
    },
    input,
    signal,
    limitInWords: "in time",
  });
  process.once("exit", clearUp);
  const ending = await running;
  process.off("exit", clearUp);
  clearUp();

  if ("problem" in ending) throw fail(`${ending.problem}.`);
  const [out, errors] = ending.outputs;
  if (ending.exitCode !== 0) {
    const complaint = maskSecrets(errors.text.trim() || out.text.trim())
      .split("\n")
      .at(-1);
    throw fail(
      `exited with ${ending.exitCode}${complaint ? `: ${shortened(oneLine(complaint), 200)}` : "."}`,
    );
  }
  if (out.isCut) throw fail("printed over 1 MB.");
  const answer = jsonIn(out.text);
  if (answer === undefined) throw fail("did not answer in JSON. It must print the answer and nothing else.");
  return answer;
}

export interface CommandModelOptions {
  /** The program and its arguments. No shell reads them. */
  argv: readonly string[];
}

/**
 * A language model behind a command that reads a prompt on standard input and prints the answer.
 * It must print JSON and exit 0. It runs in an empty temporary folder, without `STILLTRUE_*`, `GIT_*` and `PGPASSWORD`.
 * Nothing else confines it and the prompt may hold hostile text, so if it is an agent, `argv` must turn its tools off.
 *
 * @example
 * commandModel({ argv: ["/usr/local/bin/ask-model", "--quiet"] });
 */
export function commandModel({ argv: given }: CommandModelOptions): LanguageModel {
  if (!Array.isArray(given) || !given[0] || !given.every((word) => typeof word === "string"))
    throw modelFailure("argv must be a list of strings: the program, and then its arguments.");
  const [program, ...args] = given;
  const argv = [basename(program) === program ? program : resolve(program), ...args];
  return {
    complete: (request) =>
      answerOf({ argv, input: `${instructionsFor(request)}\n\n${request.prompt}\n`, signal: request.signal }),
  };
}

/** A version that lacks one of these refuses to start. `--bare` would not do: it ignores the user's sign-in. */
const CLAUDE = [
  "claude",
  "--print",
  // No hooks, plugins, skills or CLAUDE.md.
  "--safe-mode",
  "--tools",
  "",
  "--strict-mcp-config",
  "--disable-slash-commands",
  // Erasing could not reach a transcript.
  "--no-session-persistence",
];

/**
 * Claude Code as a bare model, under the user's own sign-in. Hooks that an organization manages still run.
 * Codex and Gemini CLI have no such preset: Codex 0.177 has no switch for all its tools and still sends the user's AGENTS.md,
 * and Gemini CLI 0.72 cannot turn off hooks or the user's GEMINI.md, and saves each prompt.
 */
export function claudeModel(): LanguageModel {
  return {
    complete: (request) =>
      answerOf({
        argv: [...CLAUDE, `--system-prompt=${instructionsFor(request)}`],
        // A leading slash would be read as a command.
        input: `Input:\n${request.prompt}\n`,
        // Even with no tools it would attach any file that the prompt names as @path.
        env: { CLAUDE_CODE_DISABLE_ATTACHMENTS: "1", CLAUDECODE: undefined },
        signal: request.signal,
      }),
  };
}
