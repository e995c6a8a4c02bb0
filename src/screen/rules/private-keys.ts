import { pattern } from "../patterns.js";
import type { RuleSet } from "../scan.js";
import { isFiller } from "../values.js";

const KIND = "[A-Z\\d ]{0,30}PRIVATE KEY(?: BLOCK)?";
const GAP = String.raw`(?:\s|\\[rn]){0,40}`;
const HEADER = String.raw`(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}(?=[\n\\])${GAP}`;
const BASE64 = String.raw`[A-Za-z\d+/=]`;

export const privateKeyRules: RuleSet = {
  gate: /PRIVATE KEY|Private-Lines|LS0tLS1CRUdJTi/,
  rules: [
    {
      // The first line alone is how people describe the format. A key that is cut short still counts.
      label: "a private key",
      pattern: pattern("g")`-{4,5} ?BEGIN ${KIND} ?-{4,5}${GAP}(?:${HEADER}){0,4}${BASE64}{16}
        (?:(?:${BASE64}|[\s\\]){0,16384}-{4,5} ?END ${KIND} ?-{4,5}|${BASE64}*(?:${GAP}${BASE64}{16,})*)`,
      accepts: ({ value }) => !isFiller(value.slice(0, 70)),
    },
    {
      label: "a private key",
      pattern: pattern("dg")`Private-Lines: \d{1,3}\s{1,4}(?<value>${BASE64}{16,}(?:\s{1,4}${BASE64}{16,})*)`,
    },
    {
      // A PEM file encoded once more, as in a kubeconfig.
      label: "a private key",
      pattern: pattern("g")`LS0tLS1CRUdJTi${BASE64}{40,}`,
      accepts: ({ value }) => Buffer.from(value.slice(0, 60), "base64").includes("PRIVATE KEY"),
    },
  ],
};
