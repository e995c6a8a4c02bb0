import { VERSION } from "../version.js";
import { type AuditReport, failsAudit } from "./finding.js";

/** SARIF 2.1.0, as code scanning services take it. */
export function toSarif({ findings, unchecked }: AuditReport): object {
  const rules = [...new Set(findings.map(({ kind }) => kind))].map((id) => ({
    id,
    shortDescription: { text: `Memory file: ${id}` },
  }));
  // Square brackets make a link in a SARIF message.
  const plain = (text: string) => ({ text: text.replace(/[[\]\\]/g, "\\$&") });
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "stilltrue", version: VERSION, rules } },
        invocations: [
          {
            executionSuccessful: true,
            toolExecutionNotifications: unchecked.map((text) => ({ level: "warning", message: plain(text) })),
          },
        ],
        results: findings.map((finding) => ({
          ruleId: finding.kind,
          level: failsAudit(finding) ? "error" : finding.level === "suspect" ? "warning" : "note",
          message: plain(`${finding.place ?? finding.token}: ${finding.evidence}`),
          locations: [
            {
              physicalLocation: {
                artifactLocation: {
                  uri: finding.file.split("/").map(encodeURIComponent).join("/"),
                  uriBaseId: "%SRCROOT%",
                },
                // Code scanning wants a line, even of a database.
                region: { startLine: Math.max(1, finding.line) },
              },
            },
          ],
        })),
      },
    ],
  };
}
