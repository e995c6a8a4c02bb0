import type { NewRecord } from "./record.js";

/** The files in which coding agents find their instructions and notes. */
export const MEMORY_FILE = new RegExp(
  `(?:^|/)(?:${[
    String.raw`(?:CLAUDE|AGENTS?|GEMINI|MEMORY)(?:\.local|\.override)?\.md`,
    String.raw`\.(?:cursor|windsurf|cline)rules`,
    String.raw`\.github/(?:copilot-instructions|instructions/.+\.instructions)\.md`,
    String.raw`(?:\.(?:cursor|claude|windsurf|devin)/rules|\.clinerules|\.serena/memories|memory-bank|cline_docs)/.+\.(?:mdc?|txt)`,
  ].join("|")})$`,
);

/** Its source is then the file and the line. */
export const isLineOfMemoryFile = ({ origin, source }: NewRecord) =>
  origin === "import" && MEMORY_FILE.test(source.replace(/:\d+$/, ""));
