import { useEffect } from "preact/hooks";
import { hasWarning } from "../../../model/listing.js";
import type { Memory, Notice } from "../../../model/memory.js";
import type { Scope } from "../../../model/scope.js";
import { memories as counted } from "../../../text/display/values.js";
import { type CallVerb, useSession } from "../api.js";
import { announce, useListKeys, useLoad } from "../hooks.js";
import { Action } from "../parts/controls.js";
import { Empty, Failure, FirstSteps, Loading } from "../parts/states.js";
import { usePlace } from "../place.js";
import { linkTo, refine, scopeParameters } from "../route.js";
import { FilterBar, type Filters, filtersOf, ORDER_NAMES } from "./filters.js";
import { Rows, SelectAll, SelectionBar, useSelection } from "./selection.js";

const PAGE = 50;
const MOST_FOUND = 999;
const MOST_LISTED = 3200;
/** A shorter word may be the start of some id by chance. */
const SHORTEST_ID_PREFIX = 6;

async function withId(call: CallVerb, query: string): Promise<Memory | undefined> {
  const prefix = /^\[?([a-z0-9]{3,10})\]?$/.exec(query.toLowerCase())?.[1];
  if (!prefix) return undefined;
  // A failure of the server is told by the search beside it.
  return call("resolveId", { prefix })
    .then((id) => call("get", { id }))
    .catch(() => undefined);
}

async function find(
  call: CallVerb,
  { query, order, warning, narrowing }: Filters,
  scope: Scope | undefined,
  limit: number,
): Promise<{ memories: Memory[]; notices?: Notice[] }> {
  const input = { ...narrowing, scope, withWider: true };
  if (!query) return call("list", { ...input, order, warning, limit });
  const [found, named] = await Promise.all([
    // Looking a memory up is not using it, and must not keep it from review as unused.
    call("recall", { ...input, query, markUsed: false, limit: warning ? MOST_FOUND + 1 : limit }),
    withId(call, query),
  ]);
  const matches = found.memories.filter((memory) => !warning || hasWarning(memory, warning));
  const isMeant = named && (query.length >= SHORTEST_ID_PREFIX || matches.length === 0);
  return { ...found, memories: isMeant ? [named, ...matches.filter(({ id }) => id !== named.id)] : matches };
}

function NoMatch({
  filters: { query, warning, narrowing },
  scope,
}: {
  filters: Filters;
  scope: Scope | undefined;
}) {
  const { status, ...others } = narrowing;
  const isWidest =
    status === "all" && [warning, scope, ...Object.values(others)].every((one) => one === undefined);
  return (
    <Empty title="No memory matches">
      {isWidest ? (
        <p>Try other words, or fewer.</p>
      ) : (
        <>
          <p>It may no longer be live, or it may belong to another project.</p>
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

interface BrowseProps {
  parameters: URLSearchParams;
  scope: Scope | undefined;
  changed(): void;
}

export function BrowseView({ parameters, scope, changed }: BrowseProps) {
  const { call, scopes } = useSession();
  const filters = filtersOf(parameters);
  const most = filters.query ? MOST_FOUND : MOST_LISTED;
  const limit = Math.min(Math.max(Number.parseInt(parameters.get("rows") ?? "", 10) || 0, PAGE), most);

  const { data, failure, isBehind, reload } = useLoad(parameters.toString(), async () => {
    const found = await find(call, filters, scope, limit + 1);
    const memories = found.memories.slice(0, limit);
    const hasMore = found.memories.length > limit;
    const order = filters.query ? "best match first" : ORDER_NAMES[filters.order];
    const summary = `${hasMore ? "The first " : ""}${counted(memories.length)}, ${order}`;
    return { ...found, memories, hasMore, summary: memories.length > 0 ? summary : "No memory matches" };
  });
  const selection = useSelection(data?.memories ?? []);
  useEffect(() => data && announce(data.summary), [data?.summary]);
  useListKeys();
  usePlace(data !== undefined && !isBehind);

  function results() {
    if (!data) return failure ? null : <Loading />;
    if (data.memories.length === 0)
      return scopes.length === 0 ? <FirstSteps /> : <NoMatch filters={filters} scope={scope} />;
    return (
      <section aria-busy={isBehind} aria-labelledby="summary">
        <header>
          <h2 id="summary" class="aside">
            {data.summary}
          </h2>
          <SelectAll selection={selection} />
        </header>
        <Rows memories={data.memories} selection={selection} />
        {data.hasMore && limit < most && (
          <Action
            choice={{ label: "show more" }}
            waits={isBehind}
            act={() => refine({ rows: String(Math.min(limit * 2, most)) })}
          />
        )}
        {data.hasMore && limit === most && (
          <p class="aside">There are more. Search, filter or sort to reach them.</p>
        )}
      </section>
    );
  }

  return (
    <div class="browse">
      <h1>Browse</h1>
      <FilterBar filters={filters} />
      <Failure failure={failure} retry={reload} />
      {data?.notices?.map(({ message }) => (
        <p class="note neutral">{message}</p>
      ))}
      {results()}
      <SelectionBar selection={selection} isBehind={isBehind} changed={() => reload().then(changed)} />
    </div>
  );
}
