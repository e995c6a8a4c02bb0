import { randomUUID } from "node:crypto";
import { DIMENSIONS, langchainEmbeddings } from "../embedder.js";
import { importAs, SCOPE, type System, TOP } from "./system.js";

interface LangGraph {
  InMemoryStore: new (options: {
    index: { dims: number; embeddings: typeof langchainEmbeddings; fields: string[] };
  }) => {
    put(namespace: string[], key: string, value: { text: string }): Promise<void>;
    search(
      namespace: string[],
      options: { query: string; limit: number },
    ): Promise<{ value: { text: string } }[]>;
  };
}

/** It keeps nothing on disk, so it has no durable write to measure. */
export async function openLangGraph(): Promise<System> {
  const { InMemoryStore } = await importAs<LangGraph>("@langchain/langgraph-checkpoint");
  const store = new InMemoryStore({
    index: { dims: DIMENSIONS, embeddings: langchainEmbeddings, fields: ["text"] },
  });
  return {
    async fill(corpus, size) {
      for (const text of corpus.take(size)) await store.put([SCOPE], randomUUID(), { text });
    },
    async recall(query) {
      const items = await store.search([SCOPE], { query, limit: TOP });
      return items.map(({ value }) => value.text);
    },
  };
}
