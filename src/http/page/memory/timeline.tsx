import type { HistoryResult } from "../../../operations/read/browse.js";
import { eventInWords } from "../../../text/display/events.js";
import { shortened } from "../../../text/display/values.js";
import { Linked, StatusBadge, Text } from "../parts/text.js";
import { linkToMemory } from "../route.js";
import { capitalised, day, figure } from "../words.js";

const MOST_VERSIONS = 50;
const MOST_EVENTS = 12;

/** The newest first, each version with what happened to it. */
export function Timeline({ history: { versions, events }, id }: { history: HistoryResult; id: string }) {
  const shown = versions.toReversed().filter((version, place) => place < MOST_VERSIONS || version.id === id);
  return (
    <ol class="timeline">
      {shown.map((version) => {
        const own = events.filter(({ memoryId }) => memoryId === version.id).reverse();
        const words = <Text of={shortened(version.fact, 220)} />;
        return (
          <li key={version.id} class={version.status} aria-current={version.id === id}>
            <div class="version">
              {version.id === id ? (
                <bdi class="words">{words}</bdi>
              ) : (
                <a class="words" dir="auto" href={linkToMemory(version.id)}>
                  {words}
                </a>
              )}
              <StatusBadge status={version.status} />
            </div>
            <ul>
              {own.slice(0, MOST_EVENTS).map(({ type, at, actor, reason }) => (
                <li class="event">
                  <time dateTime={at}>{day(at)}</time>
                  <p>
                    <strong>{capitalised(eventInWords(type))}</strong> · {actor}
                    {reason && (
                      <>
                        {" · "}
                        <bdi>
                          <Linked of={reason} />
                        </bdi>
                      </>
                    )}
                  </p>
                </li>
              ))}
              {own.length > MOST_EVENTS && <li>And {figure(own.length - MOST_EVENTS)} earlier</li>}
            </ul>
          </li>
        );
      })}
      {versions.length > shown.length && (
        <li class="aside">And {figure(versions.length - shown.length)} earlier versions</li>
      )}
    </ol>
  );
}
