import { createHash } from "node:crypto";
import { countIn } from "../../util/collections.js";
import { VERSION } from "../../util/version.js";
import { type AuditReport, type Finding, failsAudit } from "./finding.js";

const DESCRIPTIONS: Partial<Record<Finding["kind"], string>> = {
  path: "A line names a file, a folder or a pattern of files that the project does not have.",
  symbol: "A line uses a name that the code does not have.",
  script: "A line runs a script, a target or a program that the project does not define.",
  dependency: "A line names a dependency that the project does not declare.",
  version: "A line gives a version that a manifest disagrees with.",
  value: "A line gives a value that the code has changed.",
  count: "A line gives a count that has changed.",
  flag: "A line names a flag that the project no longer declares.",
  evidence: "A change alters code that a line rested on.",
  secret: "A memory contains what looks like a credential.",
  date: "A memory names an expiry or a deadline that has passed.",
  contradiction: "Two memories are in conflict.",
  "load-limit": "A memory file is longer than what the coding agent loads.",
  expired: "A store keeps a memory after its expiry.",
  old: "A memory was last written long ago.",
  duplicate: "A store has the same memory twice.",
  deleted: "A store still has the text of a deleted memory.",
  tmpfs: "A store is in a place that a restart empties.",
};

function helpFor(kind: Finding["kind"]): string {
  if (kind === "secret") return "Take the credential out, and rotate it.";
  if (kind === "tmpfs") return "Move the store to a disk.";
  return "Correct the memory, or take it out. In a memory file, `stilltrue audit --fix` makes the corrections that are certain, and a stilltrue-ignore comment silences a line that is right.";
}

/** The token, or else its line. Code scanning wants a place even in a database. */
function regionOf({ line, text, token }: Finding) {
  const start = line > 0 ? text.indexOf(token) : -1;
  const [startLine, startColumn] = [Math.max(1, line), Math.max(0, start) + 1];
  const length = start >= 0 ? token.length : line > 0 ? text.length : 1;
  return { startLine, startColumn, endLine: startLine, endColumn: startColumn + Math.max(1, length) };
}

/** SARIF 2.1.0, with all that GitHub's code scanning requires. */
export function toSarif({ findings, unchecked, failures }: AuditReport): object {
  const rules = [...new Set(findings.map(({ kind }) => kind))].map((id) => ({
    id,
    shortDescription: { text: `Memory file: ${id}` },
    fullDescription: { text: DESCRIPTIONS[id] ?? `A memory has a finding of the kind "${id}".` },
    help: { text: helpFor(id) },
  }));
  // From the masked words and not the line's number, so that an alert outlives edits above it.
  const seen = new Map<string, number>();
  const fingerprintOf = ({ file, kind, token, text, place }: Finding) => {
    const words = JSON.stringify([file, kind, token, text.trim(), place]);
    const hash = createHash("sha256").update(words).digest("hex").slice(0, 16);
    return `${hash}:${countIn(seen, hash)}`;
  };
  // Square brackets make a link in a SARIF message.
  const plain = (text: string) => ({ text: text.replace(/[[\]\\]/g, "\\$&") });
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "stilltrue", version: VERSION, rules } },
        columnKind: "utf16CodeUnits",
        invocations: [
          {
            executionSuccessful: failures.length === 0,
            toolExecutionNotifications: unchecked.map((text) => ({
              level: failures.includes(text) ? "error" : "warning",
              message: plain(text),
            })),
          },
        ],
        results: findings.map((finding) => ({
          ruleId: finding.kind,
          level: failsAudit(finding) ? "error" : finding.level === "suspect" ? "warning" : "note",
          message: plain(`${finding.place ?? finding.token}: ${finding.evidence}`),
          partialFingerprints: { primaryLocationLineHash: fingerprintOf(finding) },
          locations: [
            {
              physicalLocation: {
                artifactLocation: {
                  uri: finding.file.split("/").map(encodeURIComponent).join("/"),
                  uriBaseId: "%SRCROOT%",
                },
                region: regionOf(finding),
              },
            },
          ],
        })),
      },
    ],
  };
}
