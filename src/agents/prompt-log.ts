import { createHash, createHmac, randomBytes } from "node:crypto";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { conversationFolder } from "../storage/location.js";
import {
  type Attestor,
  type Digest,
  digestTurn,
  type TypedSentence,
  wasTyped,
} from "../text/speech/quotes.js";
import { PRIVATE } from "../util/files.js";
import { DAY } from "../util/time.js";

/** How long a prompt can attest a quote, if its conversation never reports its end. */
const LIFE = DAY;
/** In milliseconds: how long after the hook Claude Code may take to write a turn to its transcript. */
const TRANSCRIPT_LAG = 2000;
const ENDING = ".heard";

/** One line of a conversation's file. Each prompt has a key of its own, which goes when it does. */
interface LoggedPrompt {
  at: number;
  key: string;
  /** A digest of the project's folder. */
  root: string;
  heard: TypedSentence[];
  /** True if the host said that a person typed it. Else the transcript, in which the host has yet to say so. */
  typed: true | string;
}

interface Prompt {
  conversation: string;
  root: string;
  prompt: string;
  /** For a prompt whose author the host has not named. */
  transcript?: string | undefined;
}

const keyed =
  (key: string): Digest =>
  (text) =>
    createHmac("sha256", key).update(text).digest("base64url").slice(0, 8);

const lineOf = (entry: LoggedPrompt) => `${JSON.stringify(entry)}\n`;

function entriesIn(path: string): LoggedPrompt[] {
  try {
    // The last line may be half written.
    return readFileSync(path, "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  } catch {
    // The conversation has just ended, or its file is damaged. Either way it attests nothing.
    return [];
  }
}

/** Claude Code marks a person's turns in its transcript, which it writes a moment after the hook has run. */
async function isMarkedTyped(
  quote: string,
  entries: readonly LoggedPrompt[],
  now: () => number,
): Promise<boolean> {
  const { readTranscript } = await import("./transcripts.js");
  const plain: Digest = (text) => text;
  const writtenBy = Math.max(...entries.map(({ at }) => at)) + TRANSCRIPT_LAG;
  const lag = Math.min(writtenBy - now(), TRANSCRIPT_LAG);
  for (const pause of lag > 0 ? [0, lag] : [0]) {
    await setTimeout(pause);
    for (const path of new Set(entries.flatMap(({ typed }) => (typeof typed === "string" ? typed : [])))) {
      const turns = (await readTranscript(path).catch(() => [])).filter(({ unattested }) => !unattested);
      if (turns.some(({ content }) => wasTyped(quote, digestTurn(content, plain), plain))) return true;
    }
  }
  return false;
}

/**
 * What a hook saw the person type, as digests that the MCP server checks quotes against. It needs no lock.
 * It is no defence against an agent with a shell, which can send the hook a made-up prompt.
 */
export class PromptLog {
  readonly #folder: string;

  constructor(
    db: string,
    private readonly now: () => number = Date.now,
  ) {
    this.#folder = conversationFolder(db);
  }

  record({ conversation, root, prompt, transcript }: Prompt): void {
    this.sweep();
    const key = randomBytes(16).toString("base64url");
    const entry: LoggedPrompt = {
      at: this.now(),
      key,
      root: keyed(key)(root),
      heard: digestTurn(prompt, keyed(key)),
      typed: transcript ?? true,
    };
    if (entry.heard.length === 0) return;
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    const path = this.#pathOf(conversation);
    const earlier = entriesIn(path);
    const kept = earlier.filter(({ at }) => entry.at - at <= LIFE);
    if (kept.length < earlier.length) writeFileSync(path, kept.map(lineOf).join(""));
    appendFileSync(path, lineOf(entry), { mode: PRIVATE });
  }

  forget(conversation: string): void {
    rmSync(this.#pathOf(conversation), { force: true });
  }

  /** Deletes the files of conversations that have been silent for a day. */
  sweep(): void {
    for (const path of this.#paths()) {
      const changed = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (this.now() - changed > LIFE) rmSync(path, { force: true });
    }
  }

  /** A server is not told its conversation, so all that are open in the project count. */
  attestor(root: string): Attestor {
    return (quote) => {
      const entries = this.#paths()
        .flatMap(entriesIn)
        .filter(
          (entry) =>
            this.now() - entry.at <= LIFE &&
            entry.root === keyed(entry.key)(root) &&
            wasTyped(quote, entry.heard, keyed(entry.key)),
        );
      if (entries.some(({ typed }) => typed === true)) return true;
      return entries.length > 0 && isMarkedTyped(quote, entries, this.now);
    };
  }

  #pathOf(conversation: string): string {
    return join(this.#folder, createHash("sha256").update(conversation).digest("hex").slice(0, 32) + ENDING);
  }

  #paths(): string[] {
    const names = existsSync(this.#folder) ? readdirSync(this.#folder) : [];
    return names.filter((name) => name.endsWith(ENDING)).map((name) => join(this.#folder, name));
  }
}
