import { openStore } from "../../src/index.js";
import { Corpus } from "../speed/corpus.js";
import { stilltrueEmbedder } from "../speed/embedder.js";

export const MEMORIES_PER_USER = 100;
export const MOST_USERS = 2000;

/** Users take turns, so that each one's rows lie scattered among the others'. */
const MEMORIES_PER_TURN = 5;

/** The clock stands still, so that both stores age alike. */
const NOW = new Date("2026-01-07T12:00:00Z");

export const scopeOf = (user: number) => ({ user: `user-${user}` });

export const open = (db: string, embedder = stilltrueEmbedder) =>
  openStore({ db, scope: "all", embedder, timeZone: "UTC", now: () => NOW });

/** A user gets the same memories, however many others there are. */
export async function fill(db: string, locomo: string, users: number): Promise<void> {
  const corpus = new Corpus(locomo);
  const store = await open(db);
  for (let written = 0; written < MEMORIES_PER_USER; written += MEMORIES_PER_TURN) {
    const turns = [...corpus.batches(MOST_USERS * MEMORIES_PER_TURN, MEMORIES_PER_TURN)];
    for (const [user, facts] of turns.slice(0, users).entries()) {
      await store
        .with({ scope: scopeOf(user) })
        .rememberMany(
          facts.map((fact) => ({ fact, source: "bench", origin: "user", trigger: "user-affirmed" })),
        );
    }
    console.error(`${users} users have ${written + MEMORIES_PER_TURN} memories each`);
  }
  await store.close();
}
