import { type Calendar, nearest, type Period, periodAround, periodAt, type Unit } from "./calendar.js";
import { MONTH, monthNumber, WEEKDAY, weekdayNumber } from "./names.js";
import type { Fault } from "./reading.js";

type Parts = Partial<Record<string, string>>;
type Reader = (parts: Parts, calendar: Calendar) => Period | Fault;

const YEAR = String.raw`(?<year>\d{4,6})`;
const DAY = String.raw`(?:the )?(?<day>\d{1,2})(?:st|nd|rd|th)?`;
const WHICH = "(?<which>this|next|last)";
const YEAR_AFTER = `(?:[ /-]${YEAR}| ${WHICH} year)?`;
const STEPS: Partial<Record<string, number>> = {
  "day before yesterday": -2,
  yesterday: -1,
  last: -1,
  next: 1,
  tomorrow: 1,
  "day after tomorrow": 2,
};

const FORMS: [pattern: string, read: Reader][] = [
  ["today|tonight|this (?:morning|afternoon|evening)", (_, { today }) => periodAround(today, "day")],
  ["(?:the )?(?<which>tomorrow|yesterday|day after tomorrow|day before yesterday)", readRelative],
  [`${WHICH} (?<unit>week|month|quarter|year)`, readRelative],
  [`(?:${WHICH}|the) weekend`, readWeekend],
  [`(?:${WHICH} |(?:this )?coming )?(?<weekday>${WEEKDAY})`, readWeekday],
  [`(?<weekday>${WEEKDAY}) (?:of )?${WHICH} week`, readDayOfWeek],
  [`${WHICH} week (?:on )?(?<weekday>${WEEKDAY})`, readDayOfWeek],
  [`(?<weekday>${WEEKDAY}) (?<date>.*\\d.*)`, readDateWithWeekday],
  [`${DAY}(?: of |[ /-])?(?<month>${MONTH})${YEAR_AFTER}`, readDate],
  [`(?<month>${MONTH})(?: ${DAY})?${YEAR_AFTER}`, readDate],
  [`${YEAR}(?<mark>[-/.])(?<month>\\d{1,2})\\k<mark>${DAY}`, readDate],
  [`${YEAR}[-/](?<month>\\d{1,2})`, readDate],
  [`(?<month>\\d{1,2})[-/]${YEAR}`, readDate],
  [`(?<first>\\d{1,2})(?<mark>[-/.])(?<second>\\d{1,2})\\k<mark>${YEAR}`, readEitherOrder],
  ["the (?<day>\\d{1,2})(?:st|nd|rd|th)", readDayOfMonth],
  [`q(?<quarter>\\d)(?: of(?= ))?${YEAR_AFTER}`, readDate],
  [`${YEAR}[ -]?q(?<quarter>\\d)`, readDate],
  ["(?<year>\\d{4})", ({ year }) => periodAt(Number(year), 1, 1, "year")],
  ["(?:the )?(?<edge>end|start|beginning) of (?<whole>.+)", readEdge],
  ["eo(?<initial>[dwmqy])", readEndByInitial],
];

const GRAMMAR = FORMS.map(([pattern, read]) => [new RegExp(`^(?:${pattern})$`), read] as const);
const UNITS: Unit[] = ["day", "week", "month", "quarter", "year"];

/** Reads a day, week, month, quarter or year from lower-case text with single spaces and no commas. */
export function readPeriod(text: string, calendar: Calendar): Period | Fault {
  for (const [pattern, read] of GRAMMAR) {
    const match = pattern.exec(text);
    if (match) return read(match.groups ?? {}, calendar);
  }
  return "unreadable";
}

function stepsOf(which = ""): number {
  return STEPS[which] ?? 0;
}

function readRelative({ which, unit = "day" }: Parts, { today }: Calendar): Period {
  return periodAround(today, unit as Unit, stepsOf(which));
}

function readWeekend({ which }: Parts, { today }: Calendar): Period {
  const { next } = periodAround(today, "week", stepsOf(which));
  return { start: next.minus({ days: 2 }), next };
}

function readDayOfWeek({ which, weekday = "" }: Parts, { today }: Calendar): Period {
  return periodAround(periodAround(today, "week", stepsOf(which)).start, "day", weekdayNumber(weekday) - 1);
}

/** Where usage differs ("Friday" on a Friday, "next Friday" on a Monday), the later day ends nothing early. */
function readWeekday(parts: Parts, calendar: Calendar): Period {
  const { which, weekday = "" } = parts;
  const { today, looking } = calendar;
  if (which === "next" || (which === "this" && looking === "backward")) return readDayOfWeek(parts, calendar);
  const ahead = (weekdayNumber(weekday) - today.weekday + 7) % 7;
  if (which === "last") return periodAround(today, "day", ahead - 7);
  if (which === "this") return periodAround(today, "day", ahead);
  return periodAround(today, "day", looking === "forward" ? ahead || 7 : ahead && ahead - 7);
}

function readDateWithWeekday({ weekday = "", date = "" }: Parts, calendar: Calendar): Period | Fault {
  const period = readPeriod(date, calendar);
  return typeof period === "string" || period.start.weekday === weekdayNumber(weekday)
    ? period
    : "wrong-weekday";
}

function readDate({ year, which, quarter, month = "", day }: Parts, calendar: Calendar): Period | Fault {
  const firstMonth = quarter ? Number(quarter) * 3 - 2 : monthNumber(month) || Number(month);
  const unit = quarter ? "quarter" : day ? "day" : "month";
  const inYear = (number: number) => periodAt(number, firstMonth, Number(day ?? 1), unit);
  if (year) return inYear(Number(year));
  if (which) return inYear(calendar.today.year + stepsOf(which));
  return nearest(calendar, "year", (start) => inYear(start.year));
}

function readEitherOrder({ first, second, year }: Parts): Period | Fault {
  const low = Math.min(Number(first), Number(second));
  const high = Math.max(Number(first), Number(second));
  return low > 0 && low < high && high <= 12 ? "ambiguous" : periodAt(Number(year), low, high, "day");
}

function readDayOfMonth({ day }: Parts, calendar: Calendar): Period | Fault {
  return nearest(calendar, "month", ({ year, month }) => periodAt(year, month, Number(day), "day"));
}

function readEdge({ edge, whole = "" }: Parts, calendar: Calendar): Period | Fault {
  const unit = UNITS.find((name) => whole === name || whole === `the ${name}`);
  const period = unit ? periodAround(calendar.today, unit) : readPeriod(whole, calendar);
  if (typeof period === "string") return period;
  return edge === "end" ? periodAround(period.next, "day", -1) : periodAround(period.start, "day");
}

function readEndByInitial({ initial = "" }: Parts, calendar: Calendar): Period | Fault {
  return readEdge({ edge: "end", whole: UNITS.find((name) => name.startsWith(initial)) }, calendar);
}
