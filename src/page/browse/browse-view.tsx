import { useEffect, useState } from "preact/hooks";
import type { Scope } from "../../model/scope.js";
import { memories as counted } from "../../wording/text.js";
import { announce } from "../announce.js";
import { Action } from "../parts/action.js";
import { Empty } from "../parts/empty.js";
import { Failure } from "../parts/failure.js";
import { FirstSteps } from "../parts/first-steps.js";
import { Loading } from "../parts/loading.js";
import { MemoryRow } from "../parts/memory-row.js";
import { linkTo, scopeParameters } from "../route.js";
import { useSession } from "../session.js";
import { useListKeys } from "../use-list-keys.js";
import { useLoad } from "../use-load.js";
import { FilterBar } from "./filter-bar.js";
import { filtersOf } from "./filters.js";

const PAGE = 50;
const MOST = 950;

export function BrowseView({ parameters, scope }: { parameters: URLSearchParams; scope: Scope | undefined }) {
  const { call, scopes } = useSession();
  const filters = filtersOf(parameters);
  const { query, ...narrowing } = filters;
  const asked = parameters.toString();
  const [longer, setLonger] = useState({ asked, limit: PAGE });
  const limit = longer.asked === asked ? longer.limit : PAGE;
  useListKeys();

  const { data, failure, isBehind, reload } = useLoad(`${limit} ${asked}`, async () => {
    const input = { ...narrowing, scope, limit: limit + 1 };
    // Looking a memory up is not using it, and must not keep it from review as unused.
    const found = query
      ? await call("recall", { ...input, query, markUsed: false })
      : { ...(await call("list", input)), notices: [] };
    const memories = found.memories.slice(0, limit);
    const hasMore = found.memories.length > limit;
    const summary = `${hasMore ? "The first " : ""}${counted(memories.length)}, ${query ? "best match" : "newest"} first`;
    return {
      memories,
      hasMore,
      notices: found.notices,
      summary: memories.length > 0 ? summary : "No memory matches",
    };
  });
  useEffect(() => data && announce(data.summary), [data?.summary]);

  function results() {
    if (!data) return failure ? null : <Loading />;
    if (data.memories.length === 0 && scopes.length === 0) return <FirstSteps />;
    if (data.memories.length === 0) {
      const isWidest = filters.status === "all" && !filters.kind && !filters.pinned && !scope;
      return (
        <Empty title={data.summary}>
          {isWidest ? (
            <p>Try other words, or fewer.</p>
          ) : (
            <>
              <p>It may have been replaced or have ended, or belong to another project.</p>
              <a
                class="button plain"
                href={linkTo("browse", { ...scopeParameters(undefined), q: query, status: "all" })}
              >
                Look everywhere
              </a>
            </>
          )}
        </Empty>
      );
    }
    return (
      <section aria-busy={isBehind} aria-labelledby="summary">
        <h2 id="summary" class="aside">
          {data.summary}
        </h2>
        <ul class="rows panel">
          {data.memories.map((memory) => (
            <MemoryRow key={memory.id} memory={memory} />
          ))}
        </ul>
        {data.hasMore && limit < MOST && (
          <Action
            choice={{ label: "show more" }}
            waits={isBehind}
            act={() => setLonger({ asked, limit: Math.min(limit * 2, MOST) })}
          />
        )}
        {data.hasMore && limit === MOST && (
          <p class="aside">There are more. Search or filter to reach them.</p>
        )}
      </section>
    );
  }

  return (
    <div class="browse">
      <h1>Browse</h1>
      <FilterBar filters={filters} />
      <Failure failure={failure} retry={reload} />
      {data?.notices.map(({ message }) => (
        <p class="note neutral">{message}</p>
      ))}
      {results()}
    </div>
  );
}
