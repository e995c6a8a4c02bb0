import type { EvidenceChange } from "../../../model/citation.js";
import type { ReviewItem } from "../../../model/review.js";
import { groupBy } from "../../../util/collections.js";
import { Marked, Text } from "../parts/text.js";
import { differences } from "../words.js";

export function Commit({ item: { commit, commitSubject } }: { item: ReviewItem }) {
  if (!commit) return null;
  return (
    <p class="commit">
      Since commit <code title={commit}>{commit.slice(0, 7)}</code>{" "}
      {commitSubject && (
        <q dir="auto">
          <Text of={commitSubject} />
        </q>
      )}
    </p>
  );
}

function Change({ change: { before, after } }: { change: EvidenceChange }) {
  return (
    <>
      <del class="bad">
        <span class="unseen">Was: </span>
        <Marked runs={differences(before, after ?? before)} />
      </del>
      {after === null ? (
        <span class="aside">These lines are gone.</span>
      ) : (
        <ins class="good">
          <span class="unseen">Now: </span>
          <Marked runs={differences(after, before)} />
        </ins>
      )}
    </>
  );
}

/** The cited lines, before and after. A view-only agent's token gets those that the warnings have. */
export function Evidence({ item: { memory, changes, commit: cause } }: { item: ReviewItem }) {
  const told = memory.warnings.filter(({ code }) => code === "evidence-changed") as Partial<EvidenceChange>[];
  const places = groupBy(changes ?? (told as EvidenceChange[]), ({ path, commit }) => `${path} ${commit}`);
  return (
    <>
      {[...places].map(([place, inFile]) => {
        const { path = "", commit } = inFile[0] ?? {};
        return (
          <figure key={place} class="diff" dir="ltr">
            <figcaption>
              <Text of={path} />
              {commit !== cause && <span>{commit ? `commit ${commit.slice(0, 7)}` : "no commit found"}</span>}
            </figcaption>
            {inFile.map((change) => (
              <Change change={change} />
            ))}
          </figure>
        );
      })}
    </>
  );
}
