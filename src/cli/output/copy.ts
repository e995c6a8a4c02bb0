import type { CopyProgress, CopyResult } from "../../operations/copying/copy.js";
import { counted, memories, oneLine } from "../../wording/text.js";
import { withNotices } from "./notices.js";
import { bar, showProgress } from "./progress.js";

export function showCopying({ stage, done, total }: CopyProgress): void {
  showProgress(`${stage === "copying" ? "Copying  " : "Verifying"} ${bar(done, total)}`);
}

export function showCopy({ from, to, copied, notices }: CopyResult): string {
  const parts = [
    memories(copied.memories),
    counted(copied.events, "event"),
    counted(copied.vectors, "vector"),
    counted(copied.tokens, "token"),
    counted(copied.erasures, "erasure"),
  ];
  return withNotices(
    [
      `Copied ${oneLine(from)} to ${oneLine(to)}.`,
      `Verified: ${parts.join(", ")}.`,
      "The source and its backups are as they were. An erasure in the copy does not reach them.",
    ],
    notices,
  );
}
