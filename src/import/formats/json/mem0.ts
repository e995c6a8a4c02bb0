import { fromMem0Memory, isMem0Memory, type Mem0Memory } from "../mem0/memory.js";
import type { Tool } from "./tool.js";

export const mem0: Tool = {
  format: "mem0",
  knows: isMem0Memory,
  start: () => (fields, at) => fromMem0Memory(fields as Mem0Memory, at),
  defaultLimit: {
    count: 20,
    advice: "Give get_all a larger top_k (topK in TypeScript), or import mem0's own store.",
  },
};
