import { useEffect } from "preact/hooks";
import type { Status } from "../../model/memory.js";
import { UNCONFIRMED_AFTER } from "../../model/review.js";
import type { Scope } from "../../model/scope.js";
import type { HealthResult } from "../../operations/review/reports.js";
import type { ReviewResult } from "../../operations/review/review.js";
import { counted } from "../../text/display/values.js";
import { DAY } from "../../util/time.js";
import { useSession } from "./api.js";
import { spanParameter } from "./browse/filters.js";
import { useListKeys, useLoad, useNowAndThen } from "./hooks.js";
import { ListedMemory } from "./parts/memory.js";
import { Failure, FirstSteps, Loading } from "./parts/states.js";
import { usePlace } from "./place.js";
import { linkTo } from "./route.js";
import { DEAD_STATUSES_NAME, figure, STATUS_NAMES } from "./words.js";

const HEIGHT = 120;
const TOP = 22;

interface Bar {
  /** What it stands for, in full. */
  name: string;
  /** What is written under it, if anything. */
  label?: string | undefined;
  count: number;
  tone: string;
  showsCount: boolean;
  /** To the memories that it counts. */
  link: string;
}

function Bars({ name, bars }: { name: string; bars: readonly Bar[] }) {
  const most = Math.max(1, ...bars.map(({ count }) => count));
  const slot = 100 / bars.length;
  const told = ({ name, count }: Bar) => `${name}: ${figure(count)}`;
  return (
    <svg class="bars" height={TOP + HEIGHT + 26} aria-label={name}>
      {bars.map((bar, place) => {
        const height = bar.count && Math.max(2, (bar.count / most) * HEIGHT);
        const middle = `${(place + 0.5) * slot}%`;
        return (
          <a key={bar.name} class={bar.tone} href={bar.count > 0 ? bar.link : undefined}>
            <title>{told(bar)}</title>
            <rect class="reach" x={`${place * slot}%`} width={`${slot}%`} height="100%" />
            <rect
              x={`${(place + 0.16) * slot}%`}
              width={`${0.68 * slot}%`}
              y={TOP + HEIGHT - height}
              height={height}
              rx="2"
            />
            {bar.showsCount && (
              <text class="strong" x={middle} y={TOP + HEIGHT - height - 7} text-anchor="middle">
                {figure(bar.count)}
              </text>
            )}
            <text x={middle} y={TOP + HEIGHT + 20} text-anchor="middle">
              {bar.label}
            </text>
          </a>
        );
      })}
      <line class="grid" x2="100%" y1={TOP + HEIGHT} y2={TOP + HEIGHT} />
    </svg>
  );
}

function span(days: number): string {
  if (days < 30) return `${Math.round(days / 7)} wk`;
  return days < 365 ? `${Math.round(days / 30)} mo` : `${Math.round(days / 365)} yr`;
}

const isFresh = ({ fromDays }: HealthResult["ages"][number]) => fromDays * DAY < UNCONFIRMED_AFTER;

function ageBars({ ages, undated }: HealthResult): Bar[] {
  const dated = ages.map((age) => ({
    name: age.toDays === null ? `${age.fromDays} days or more` : `${age.fromDays} to ${age.toDays - 1} days`,
    label: age.toDays === null ? "older" : `< ${span(age.toDays)}`,
    count: age.count,
    tone: isFresh(age) ? "good" : "warn",
    showsCount: true,
    link: linkTo("browse", { age: spanParameter(age.fromDays, age.toDays) }),
  }));
  const link = linkTo("browse", { age: "undated" });
  const rest = { name: "Undated", label: "no date", count: undated, tone: "neutral", showsCount: true, link };
  return undated > 0 ? [...dated, rest] : dated;
}

function writeBars({ writesPerDay }: HealthResult): Bar[] {
  const busiest = writesPerDay.lastIndexOf(Math.max(...writesPerDay));
  return writesPerDay.map((count, place) => {
    const ago = writesPerDay.length - 1 - place;
    return {
      name: ago === 0 ? "The last 24 hours" : `${counted(ago, "day")} ago`,
      label: ago === 0 ? "today" : ago % 7 === 0 ? span(ago) : undefined,
      count,
      tone: ago === 0 ? "good" : "neutral",
      showsCount: place === busiest && count > 0,
      link: linkTo("browse", { status: "all", written: spanParameter(ago, ago + 1) }),
    };
  });
}

/** The counts by status include what is overridden, as those of `stats` do. */
const linkToStatus = (status: Status | "dead") =>
  linkTo("browse", status === "live" ? { overridden: "1" } : { status });

function Figure({ value, name, link }: { value: string; name: string; link: string }) {
  return (
    <li>
      <a href={link}>
        <strong>{value}</strong> <span>{name}</span>
      </a>
    </li>
  );
}

function Figures({
  health: { live, dead, ages, undated },
  queue: { total, others = 0 },
}: {
  health: HealthResult;
  queue: ReviewResult;
}) {
  const sum = (some: typeof ages) => some.reduce((sum, { count }) => sum + count, 0);
  const served = sum(ages) + undated;
  return (
    <ul class="figures">
      <Figure value={figure(live)} name="live" link={linkToStatus("live")} />
      <Figure value={figure(dead)} name={DEAD_STATUSES_NAME} link={linkToStatus("dead")} />
      {served > 0 && (
        <Figure
          value={`${Math.floor((sum(ages.filter(isFresh)) * 100) / served)}%`}
          name="confirmed within 90 days"
          link={linkTo("browse", { age: spanParameter(0, UNCONFIRMED_AFTER / DAY) })}
        />
      )}
      <Figure
        value={figure(total + others)}
        name={others > 0 ? `waiting for review, ${figure(total)} for you` : "waiting for review"}
        link={linkTo("review")}
      />
    </ul>
  );
}

/** The share of each status, as one bar whose legend links to the memories. */
function Shares({ health: { byStatus } }: { health: HealthResult }) {
  const present = (Object.keys(STATUS_NAMES) as Status[]).filter((status) => byStatus[status] > 0);
  return (
    <div class="shares">
      <div class="bar" aria-hidden="true">
        {present.map((status) => (
          <a
            key={status}
            class={status}
            style={{ flexGrow: byStatus[status] }}
            href={linkToStatus(status)}
            tabIndex={-1}
          >
            <span class="unseen">{STATUS_NAMES[status]}</span>
          </a>
        ))}
      </div>
      <ul>
        {present.map((status) => (
          <li key={status} class={status}>
            <a href={linkToStatus(status)}>
              {STATUS_NAMES[status]} <strong>{figure(byStatus[status])}</strong>
            </a>
          </li>
        ))}
      </ul>
    </div>
  );
}

interface ShortListProps {
  title: string;
  list: HealthResult["written"];
  ifEmpty: string;
  /** To all of them. */
  link: string;
}

function ShortList({ title, list: { items, total }, ifEmpty, link }: ShortListProps) {
  return (
    <section class="panel">
      <h2>
        {title} {total > 0 && <span class="count">{figure(total)}</span>}
      </h2>
      {total === 0 ? (
        <p class="aside">{ifEmpty}</p>
      ) : (
        <ul class="rows">
          {items.map((memory) => (
            <ListedMemory key={memory.id} memory={memory} />
          ))}
        </ul>
      )}
      {total > items.length && (
        <a class="more" href={link}>
          And {figure(total - items.length)} more
        </a>
      )}
    </section>
  );
}

export function HealthView({ scope, changed }: { scope: Scope | undefined; changed(): void }) {
  const { call } = useSession();
  const { data, failure, isBehind, reload } = useLoad(JSON.stringify([scope]), async () => {
    const [health, queue] = await Promise.all([
      call("health", { scope, withWider: true, limit: 8 }),
      call("review", { scope, withWider: true, for: "person", limit: 1 }),
    ]);
    return { ...health, queue };
  });
  useNowAndThen(reload);
  // The count in the header is the review's own.
  useEffect(() => void (data && changed()), [data?.queue.total]);
  useListKeys();
  usePlace(data !== undefined && !isBehind);
  return (
    <div class="health" aria-busy={isBehind}>
      <h1>Health</h1>
      <Failure failure={failure} retry={reload} />
      {!data && !failure && <Loading />}
      {data?.total === 0 && <FirstSteps />}
      {data && data.total > 0 && (
        <>
          <Figures health={data} queue={data.queue} />
          <Shares health={data} />
          <div class="tiles">
            <section class="panel">
              <h2>Time since confirmed</h2>
              <p class="aside">After 90 days without a confirmation, a memory is due for review.</p>
              <Bars name="Time since confirmed" bars={ageBars(data)} />
            </section>
            <section class="panel">
              <h2>Writes per day</h2>
              <p class="aside">The last 30 days, by people and agents.</p>
              <Bars name="Writes per day" bars={writeBars(data)} />
            </section>
            <ShortList
              title="Expiring within two weeks"
              list={data.expiring}
              ifEmpty="Nothing is about to expire."
              link={linkTo("browse", { ends: "14", sort: "ending" })}
            />
            <ShortList
              title="Written in the last 24 hours"
              list={data.written}
              ifEmpty="Nothing new was written."
              link={linkTo("browse", { status: "all", written: spanParameter(0, 1) })}
            />
          </div>
        </>
      )}
    </div>
  );
}
