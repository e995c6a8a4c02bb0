import { StilltrueError } from "../../../model/errors.js";
import type { Memory, Notice } from "../../../model/memory.js";
import type { Party } from "../../../model/review.js";
import type { Scope } from "../../../model/scope.js";
import { type Choice, EDITED, isEditable, type Step } from "../../../text/display/review.js";
import { counted } from "../../../text/display/values.js";
import { asFailure, type CallVerb, UNREACHABLE } from "../api.js";
import { announce } from "../hooks.js";
import { cardsOf, faceOf, type Items, isBeingEdited } from "./cards.js";

const CARDS = 20;
/** Also the most on one card, which is well within what the store can undo. */
const ITEMS_AT_ONCE = 100;
const MOST_ITEMS = 1000;

const OUTCOMES: Record<Step["verb"], string> = {
  confirm: "confirmed",
  correct: "corrected",
  forget: "forgotten",
  approve: "approved",
  reject: "rejected",
  dismiss: "left unchanged",
  restore: "restored",
};

const CHANGED = "That card changed while it was open, so nothing was decided. The page is now up to date.";

interface Turn {
  /** The memories of its card. */
  card: string[];
  /** The memory whose card was opened by name, and so may be in no queue of this sitting. */
  named: string | undefined;
  label: string;
  /** What the line under the next card quotes. */
  fact: string;
  /** What was decided, in order. A skip has nothing. */
  done: { id: string; outcome: string }[];
}

/** One sitting: up to 20 cards, what was decided on each, and the way back. */
export class Sitting {
  readonly turns: Turn[] = [];
  items: Items | undefined;
  /** The `faceOf` the card that the person saw last. */
  seen: string | undefined;
  /** The memory whose card is shown out of turn. */
  named: string | undefined;
  /** A memory that was asked for by name, and has no card. */
  absent: Memory | undefined;
  /** How many are in the queue, the skipped included. Undefined until the first answer. */
  waiting: number | undefined;
  /** How many more are in it that need no person. */
  others = 0;
  /** How many cards are still to come, with the one that is shown. */
  ahead = 0;
  failure: StilltrueError | undefined;
  /** What the person should know of the last step, or of a change that they did not make. */
  notices: string[] = [];
  /** The card changed under an open editor. This is the memory that saving would replace. */
  editTarget: Memory | undefined;
  busy = false;
  #limit = CARDS;
  #looks = 0;
  #party: Party | undefined = "person";
  readonly #apart = new Set<string>();
  /** Finds out whether the call whose reply was lost took effect, and if so counts it. */
  #reconcile: (() => Promise<boolean>) | undefined;

  constructor(
    private readonly call: CallVerb,
    readonly scope: Scope | undefined,
    private readonly changed: () => void,
  ) {}

  /** The ids of the memories that were skipped. */
  get skipped(): Set<string> {
    return new Set(this.turns.flatMap(({ card, done }) => (done.length === 0 ? card : [])));
  }

  get isCutOff(): boolean {
    return this.failure?.code === UNREACHABLE;
  }

  /** How many cards this sitting will have had by its end. */
  get length(): number {
    return Math.max(this.turns.length + 1, Math.min(this.#limit, this.turns.length + this.ahead));
  }

  async #namedCard(id: string): Promise<Items | undefined> {
    const { items } = await this.call("review", { ids: [id] });
    const item = items.find(({ memory }) => memory.id === id) ?? items[0];
    return item && [item];
  }

  /** The queue is asked anew for each card, since one decision can settle or change other items. */
  async #look(preferred: readonly string[] = []): Promise<void> {
    const look = ++this.#looks;
    const { skipped, scope } = this;
    const limit = Math.min(skipped.size + ITEMS_AT_ONCE, MOST_ITEMS);
    const [{ items, total, others = 0 }, named] = await Promise.all([
      this.call("review", { scope, withWider: true, for: this.#party, limit }),
      this.named && this.#namedCard(this.named),
    ]);
    if (look !== this.#looks) return;
    const open = items.filter(({ memory }) => !skipped.has(memory.id));
    const cards = cardsOf(open.slice(0, ITEMS_AT_ONCE), this.#apart);
    this.waiting = total;
    this.others = others;
    this.ahead = cards.length + total - (items.length - open.length) - cards.flat().length;
    if (preferred.length === 0 && this.items && isBeingEdited(this.items[0])) return;

    const cardOf = (id: string) => cards.find((card) => card.some(({ memory }) => memory.id === id));
    const wanted = [...preferred, ...(this.items ?? []).map(({ memory }) => memory.id)].map(cardOf);
    const next = wanted.find(Boolean) ?? cards.find(([item]) => isBeingEdited(item)) ?? cards[0];
    this.items = named || (this.turns.length < this.#limit ? next : undefined);
    this.editTarget = undefined;
    if (!named) this.named = undefined;
    if (this.seen && this.seen !== faceOf(this.items ?? [])) {
      this.notices = [CHANGED];
      this.seen = undefined;
    }
  }

  #fail = (error: unknown): void => {
    this.failure ??= asFailure(error);
  };

  /** One thing at a time. `work` may give the memories whose card is to come next. */
  async #step(work: () => Promise<string[] | undefined>): Promise<void> {
    if (this.busy) return;
    this.busy = true;
    this.failure = this.absent = undefined;
    this.notices = [];
    this.#looks++;
    this.changed();
    // If the last attempt turns out to have worked, this one would do it twice, or to the wrong card.
    const attempt = async () => ((await this.#reconcile?.()) ? undefined : work());
    const preferred = await attempt().catch(this.#fail);
    if (!this.isCutOff) await this.#look(preferred ?? []).catch(this.#fail);
    // A card that was dealt with must not be offered again, even if the next could not be fetched.
    if (this.isCutOff && !this.seen) this.items = undefined;
    this.busy = false;
    this.changed();
  }

  /** Makes one change, and calls `took` once it is known to be made. Without a reply, the memory's history tells. */
  async #send<Answer>(id: string, send: () => Promise<Answer>, took: () => void) {
    const decisions = async () =>
      (await this.call("history", { id })).events.filter(
        ({ memoryId, actor }) => memoryId === id && actor === "person",
      ).length;
    const before = await decisions();
    this.#reconcile = undefined;
    try {
      const answer = await send();
      took();
      return answer;
    } catch (error) {
      if (asFailure(error).code !== UNREACHABLE) throw error;
      const reconcile = async () => {
        if ((await decisions()) === before || this.#reconcile !== reconcile) return false;
        this.#reconcile = undefined;
        took();
        return true;
      };
      this.#reconcile = reconcile;
      if (await reconcile()) return undefined;
      throw error;
    }
  }

  /** Whether the store would still show the same card. */
  async #stands(shown: Items): Promise<boolean> {
    const ids = shown.map(({ memory }) => memory.id);
    const party = this.named ? undefined : this.#party;
    const { items } = await this.call("review", { ids, for: party, limit: MOST_ITEMS });
    return faceOf(ids.flatMap((id) => items.filter(({ memory }) => memory.id === id))) === faceOf(shown);
  }

  /** Tells whether the card under the editor has changed in a way that the person has not been told of. */
  async #retarget(shown: Items): Promise<boolean> {
    if (!this.editTarget && (await this.#stands(shown))) return false;
    const { id } = shown[0].memory;
    const { versions } = await this.call("history", { id });
    const line = new Set([id]);
    for (const version of versions)
      if (line.has(version.id) && version.supersededBy) line.add(version.supersededBy);
    const ours = versions.filter((version) => line.has(version.id));
    const told = this.editTarget;
    this.editTarget = ours.findLast(isEditable) ?? ours[0];
    return told?.id !== this.editTarget?.id;
  }

  #turnOf(shown: readonly Items[0][], label: string, fact: string): Turn {
    return { card: shown.map(({ memory }) => memory.id), named: this.named, label, fact, done: [] };
  }

  #record(turn: Turn): void {
    if (this.turns.includes(turn)) return;
    this.turns.push(turn);
    if (turn.card.length > 0) this.seen = this.named = undefined;
    announce(`${turn.label}. Card ${this.turns.length} is done.`);
  }

  /** What was done before a failure can be undone too. */
  async #carryOut(turn: Turn, steps: readonly Step[], done?: () => void): Promise<void> {
    const { label } = turn;
    for (const { verb, ...input } of steps) {
      const took = () => {
        turn.done.push({ id: input.id, outcome: OUTCOMES[verb] });
        const whole = label === verb ? OUTCOMES[verb] : label;
        turn.label = turn.done.length < steps.length ? `${label}, in part` : whole;
        this.#record(turn);
        done?.();
      };
      await this.#send(input.id, () => this.call(verb, input), took);
    }
  }

  async refresh(): Promise<void> {
    if (this.busy) return;
    const look = async () => {
      await this.#reconcile?.();
      if (this.items && isBeingEdited(this.items[0])) await this.#retarget(this.items);
      if (!this.busy) await this.#look();
    };
    if (!this.items || this.isCutOff) this.failure = undefined;
    await look().catch(this.#fail);
    this.changed();
  }

  /** Shows this memory's card next, whoever it is for. */
  open(id: string): Promise<void> {
    this.named = id;
    return this.#step(async () => {
      this.items = this.seen = undefined;
      this.named = (await this.#namedCard(id)) && id;
      if (!this.named) this.absent = await this.call("get", { id });
      return undefined;
    });
  }

  /** `done` is called once it has taken effect. */
  decide(shown: Items, { label, steps, keeps }: Choice, done?: () => void): Promise<void> {
    return this.#step(async () => {
      if (!(await this.#stands(shown))) {
        if (isBeingEdited(shown[0]))
          throw new StilltrueError("stale", "This card has changed. Cancel to see how.");
        this.notices = [CHANGED];
        return undefined;
      }
      await this.#carryOut(this.#turnOf(shown, label, keeps ?? inWords(shown)), steps, done);
      return undefined;
    });
  }

  correct(shown: Items, fact: string, done: () => void): Promise<void> {
    return this.#step(async () => {
      if (await this.#retarget(shown)) throw new StilltrueError("stale", "It has changed since you began.");
      const { id } = this.editTarget ?? shown[0].memory;
      const turn = this.#turnOf(shown, "corrected", fact);
      const took = () => {
        turn.done.push({ id, outcome: OUTCOMES.correct });
        this.#record(turn);
        done();
      };
      const answer = await this.#send(id, () => this.call("correct", { id, fact, ...EDITED }), took);
      const isTold = ({ code }: Notice) => code === "claim-false" || code === "check-dropped";
      this.notices = answer?.notices.filter(isTold).map(({ message }) => `Saved. ${message}`) ?? [];
      if (answer?.memory.warnings.some(({ code }) => code === "check-failed")) this.named = answer.memory.id;
      return undefined;
    });
  }

  /** Overrules what the store or an agent has settled. The card that is shown stays. */
  overrule(step: Step, label: string, fact: string): Promise<void> {
    return this.#step(async () => void (await this.#carryOut(this.#turnOf([], label, fact), [step])));
  }

  skip(shown: Items): Promise<void> {
    return this.#step(async () => void this.#record(this.#turnOf(shown, "skipped", inWords(shown))));
  }

  /** Gives each memory of this card one of its own. */
  split(shown: Items): Promise<void> {
    return this.#step(async () => {
      for (const { memory } of shown) this.#apart.add(memory.id);
      this.seen = undefined;
      return undefined;
    });
  }

  undo(): Promise<void> {
    return this.#step(async () => {
      const turn = this.turns.at(-1);
      if (!turn) return undefined;
      const finish = () => {
        this.turns.splice(this.turns.indexOf(turn), 1);
        this.seen = undefined;
        this.named = turn.named;
        announce(`Undone: ${turn.label}.`);
      };
      const took = () => {
        turn.done.pop();
        if (turn.done.length === 0) finish();
      };
      if (turn.done.length === 0) finish();
      for (const { id } of turn.done.toReversed()) {
        await this.#send(id, () => this.call("undo", { id }), took).catch((error: unknown) => {
          // One that can never be undone must not bar the way to the others.
          if (!["stale", "invalid", "not-found"].includes(asFailure(error).code)) throw error;
          this.#fail(error);
          took();
        });
      }
      return turn.card;
    });
  }

  /** Adds the part of the queue that needs no person. */
  widen(): Promise<void> {
    this.#party = undefined;
    return this.carryOn();
  }

  /** Goes on with up to 20 more. Once only skipped cards are left, they come round again. */
  carryOn(): Promise<void> {
    return this.#step(async () => {
      if (this.turns.length < this.#limit || this.ahead === 0)
        this.turns.splice(0, this.turns.length, ...this.turns.filter(({ done }) => done.length > 0));
      this.#limit = this.turns.length + CARDS;
      return undefined;
    });
  }
}

function inWords(items: Items): string {
  const [{ memory, commit }] = items;
  return items.length > 1 ? `${counted(items.length, "fact")} of commit ${commit?.slice(0, 7)}` : memory.fact;
}
