import { join } from "node:path";
import { DIMENSIONS, langchainEmbeddings } from "../embedder.js";
import { importAs, SCOPE, type System, TOP } from "./system.js";

type Answer = Promise<{ results: { memory: string }[] }>;
type SqliteOwner = { db: { exec(sql: string): void } };

interface Mem0 {
  Memory: new (
    config: object,
  ) => {
    add(text: string, options: { userId: string; infer: false }): Answer;
    search(query: string, options: { filters: { user_id: string }; topK: number }): Answer;
    /** These three are private, and serve only the filling. */
    _ensureInitialized(): Promise<void>;
    vectorStore: SqliteOwner;
    db: SqliteOwner;
  };
}

/** mem0 reads these as it is imported. */
export function mem0Environment(folder: string) {
  return { MEM0_TELEMETRY: "false", MEM0_DIR: folder };
}

export function mem0Storage(folder: string) {
  return {
    vectorStore: {
      provider: "memory",
      config: { dimension: DIMENSIONS, dbPath: join(folder, "vectors.db") },
    },
    historyStore: { provider: "sqlite", config: { historyDbPath: join(folder, "history.db") } },
  };
}

export async function openMem0(folder: string, model = langchainEmbeddings): Promise<System> {
  Object.assign(process.env, mem0Environment(folder));
  const { Memory } = await importAs<Mem0>("mem0ai/oss");
  const invoke = () => Promise.reject(new Error("No measure may call a language model."));
  const memory = new Memory({
    ...mem0Storage(folder),
    embedder: { provider: "langchain", config: { model } },
    llm: { provider: "langchain", config: { model: { invoke } } },
  });
  const write = async (text: string) => {
    const { results } = await memory.add(text, { userId: SCOPE, infer: false });
    return results.length > 0;
  };
  return {
    write,
    // A batch insert would lack the stems that only `add` makes. One transaction around `add` gives its very rows.
    async fill(corpus, size) {
      await memory._ensureInitialized();
      const databases = [memory.vectorStore.db, memory.db.db];
      for (const database of databases) database.exec("BEGIN");
      for (const text of corpus.take(size)) await write(text);
      for (const database of databases) database.exec("COMMIT");
    },
    async recall(query) {
      const { results } = await memory.search(query, { filters: { user_id: SCOPE }, topK: TOP });
      return results.map((result) => result.memory);
    },
  };
}
