import { findSecrets } from "../../screen/secrets.js";
import type { Document } from "../document.js";
import type { Remark } from "../finding.js";

const MASK = "[secret]";

/** The credentials in a file, and its lines with each of them masked, even one that spans lines. */
export function screenDocument({ file, text }: Document): { remarks: Remark[]; maskedLines: string[] } {
  const remarks: Remark[] = [];
  let masked = "";
  let copied = 0;
  let line = 1;
  for (const { label, start, end } of findSecrets(text)) {
    const before = text.slice(copied, start);
    const lines = text.slice(start, end).split("\n");
    line += before.split("\n").length - 1;
    const evidence = `holds what looks like ${label}: take it out, and rotate it`;
    remarks.push({ file, line, kind: "secret", token: MASK, level: "note", evidence });
    line += lines.length - 1;
    masked += before + lines.map(() => MASK).join("\n");
    copied = end;
  }
  return { remarks, maskedLines: (masked + text.slice(copied)).split("\n") };
}
