import { StilltrueError } from "../../model/errors.js";
import { RELATION_OF_VERDICT, verdictForRelation } from "../../model/judge.js";
import type { Notice } from "../../model/memory.js";
import type { NewRecord, Relation } from "../../model/record.js";
import { isMostlyLatin } from "../../search/embedders/local-model.js";
import { TOO_LATE, withTimeLimit } from "../../util/errors.js";
import { oneOfEachCode } from "../notices.js";
import type { Call } from "../operation.js";
import type { Nearby } from "./compare.js";

// The steps after the rules: the small judge on the likely neighbours, then the application's judge or the language model.

export interface Case {
  record: NewRecord;
  nearby: readonly Nearby[];
}

/** One pair, and what has been made of it so far. */
interface Hearing {
  newer: NewRecord;
  older: Nearby;
  relation: Relation | undefined;
  /** `unsure` leaves it to the next step, and stands if there is none. */
  state: "unheard" | "unsure" | "sure";
}

const TIME_PER_PAIR = 500;

export function notJudged(cause: string): Notice {
  return { code: "not-judged", message: `This will be compared with the other memories later. ${cause}` };
}

const statementsOf = ({ newer, older }: Hearing) => ({ older: older.fact, newer: newer.fact });

function rule(hearing: Hearing, clashes: boolean, state: Hearing["state"]): void {
  const resembles = hearing.older.relation === "resembles" ? "resembles" : undefined;
  Object.assign(hearing, { relation: clashes ? "conflicts" : resembles, state });
}

async function askSmallJudge({ localJudge, judgeTimeout }: Call, hearings: Hearing[]): Promise<Notice[]> {
  const isRead = ({ newer, older }: Hearing) =>
    localJudge && isMostlyLatin(newer.fact) && isMostlyLatin(older.fact);
  for (const hearing of hearings) if (!isRead(hearing)) hearing.state = "unsure";
  const asked = hearings.filter(isRead);
  if (!localJudge || asked.length === 0) return [];
  const { oddsOfClash, verdictOn } = await import("../../search/judge/local-judge.js");
  const pairs = asked.map(statementsOf);
  try {
    const all = await withTimeLimit(judgeTimeout + pairs.length * TIME_PER_PAIR, () =>
      oddsOfClash(localJudge, pairs),
    );
    if (all === TOO_LATE) return [notJudged("The judge has not answered in time. It may still be loading.")];
    for (const [at, hearing] of asked.entries()) {
      const { clashes, isSure } = verdictOn(
        statementsOf(hearing),
        hearing.relation === "conflicts",
        all[at] ?? 0,
      );
      rule(hearing, clashes, isSure ? "sure" : "unsure");
    }
    return [];
  } catch (error) {
    if (!(error instanceof StilltrueError)) throw error;
    return [notJudged(error.message)];
  }
}

const MOST_JUDGED = 5;

const JUDGE_FAILED: Notice = {
  code: "judge-failed",
  message: "Your judge function failed or gave no usable answer in time, so the store decided without it.",
};

/** A batch of a thousand writes waits for a silent judge only once. */
const keptWaiting = new WeakSet<Call>();

/** Asks about the nearest few of one fact. A judge that fails never fails the write. */
async function askOwnJudge(call: Call, hearings: readonly Hearing[]): Promise<Notice[]> {
  const { judge, judgeTimeout } = call;
  if (!judge) return [];
  const asked = [
    ...hearings.filter(({ relation }) => relation),
    ...hearings.filter(({ relation, older }) => !relation && older.isNear),
  ];
  const answers = await Promise.allSettled(
    asked.slice(0, MOST_JUDGED).map(async (hearing) => {
      const { newer, older, relation } = hearing;
      const pair = {
        newer: { fact: newer.fact, key: newer.key, subject: newer.subject },
        older: { id: older.id, fact: older.fact, key: older.key, subject: older.subject },
        suggested: verdictForRelation(relation),
      };
      const verdict = keptWaiting.has(call) ? TOO_LATE : await withTimeLimit(judgeTimeout, () => judge(pair));
      if (verdict === TOO_LATE) keptWaiting.add(call);
      if (RELATION_OF_VERDICT.has(verdict))
        Object.assign(hearing, { relation: RELATION_OF_VERDICT.get(verdict), state: "sure" });
      else if (verdict !== undefined) throw new TypeError("Not a verdict.");
    }),
  );
  return answers.some(({ status }) => status === "rejected") ? [{ ...JUDGE_FAILED }] : [];
}

async function askLanguageModel(call: Call, hearings: readonly Hearing[]): Promise<Notice[]> {
  if (!call.llm || hearings.length === 0) return [];
  const { clashesByLlm } = await import("./judge-by-llm.js");
  const { clashes, notices } = await clashesByLlm(call, hearings.map(statementsOf));
  for (const [at, hearing] of hearings.entries()) {
    const verdict = clashes[at];
    if (verdict !== undefined) rule(hearing, verdict, "sure");
  }
  return notices;
}

/** A shared key and a repeat leave nothing to judge. */
function hearingsOf({ record, nearby }: Case): Hearing[] {
  return nearby
    .filter(({ relation, key }) => relation !== "repeats" && (record.key === null || key !== record.key))
    .map((older) => ({ newer: record, older, relation: older.relation, state: "unheard" }));
}

/** For each case, the rulings on its neighbours. One that has none stays as the rules have it. */
export async function judgeAll(call: Call, cases: readonly Case[]) {
  const byCase = cases.map(hearingsOf);
  const likely = byCase.flat().filter(({ older }) => older.isLikely);
  const notices = await askSmallJudge(call, likely);
  for (const hearings of byCase) notices.push(...(await askOwnJudge(call, hearings)));
  notices.push(
    ...(await askLanguageModel(
      call,
      likely.filter(({ state }) => state !== "sure"),
    )),
  );
  return {
    rulings: byCase.map(
      (hearings) =>
        new Map(
          hearings.flatMap(({ older, relation, state }) =>
            state === "unheard" ? [] : [[older.id, relation] as const],
          ),
        ),
    ),
    notices: oneOfEachCode(notices),
  };
}
