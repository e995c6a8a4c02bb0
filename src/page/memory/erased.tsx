import { useLayoutEffect } from "preact/hooks";
import type { EraseResult } from "../../operations/erasing/perform.js";
import { counted, memories } from "../../wording/text.js";
import { announce } from "../announce.js";
import { Empty } from "../parts/empty.js";
import { linkTo } from "../route.js";

export function Erased({ result: { erased, complete, backups, notices } }: { result: EraseResult }) {
  const title = `Erased ${memories(erased.length)}`;
  const holding = backups.filter(({ status }) => status !== "scrubbed").length;
  useLayoutEffect(() => announce(title), [title]);
  return (
    <Empty title={title}>
      {complete && <p>No byte of it is left in the store's files.</p>}
      {holding > 0 && (
        <p class="note warn">
          {counted(holding, "backup")} may still hold it. <code>stilltrue backup scrub</code> takes it out
          there.
        </p>
      )}
      {notices.map(({ message }) => (
        <p class="note warn">{message}</p>
      ))}
      <a class="button plain" href={linkTo("browse")}>
        Back to Browse
      </a>
    </Empty>
  );
}
