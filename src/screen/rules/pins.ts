import { anyOf, pattern } from "../patterns.js";
import type { RuleSet } from "../scan.js";
import { IS, OWNER } from "./grammar.js";

const CODE_KIND = anyOf(
  "door gate alarm safe unlock lock entry access recovery backup 2fa otp garage keypad",
);

export const pinRules: RuleSet = {
  gate: /pin\b|code|cv[vc]/i,
  rules: [
    {
      label: "a PIN",
      pattern: pattern("dgi")`(?:(?<![a-z])(?<noun>pin)(?: code| number)?|\b${CODE_KIND} code)${OWNER}
        (?:${IS}|"? ?[=:] ?| to )["'\x60]?(?<value>\d{4,8})(?![\w-]|\.\d)`,
      accepts: ({ value, before, groups }) =>
        groups.noun === "PIN" ||
        !(
          /(?:version|gpio|dependency|\bwe|\bto) $/i.test(before) ||
          (groups.owner && /^20\d\d$/.test(value))
        ),
    },
    { label: "a card security code", pattern: /\bcv[vc]2?(?: is|"? ?[:=])? "?(?<value>\d{3,4})\b/dgi },
  ],
};
