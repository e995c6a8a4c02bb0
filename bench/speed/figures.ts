import type { SystemFigures } from "./jobs/comparison.js";
import type { StartFigures } from "./start.js";
import type { SystemName } from "./systems/system.js";

export const LABELS: Record<SystemName, string> = {
  stilltrue: "stilltrue",
  langgraph: "LangGraph",
  mem0: "mem0",
};

export interface Measurement extends SystemFigures {
  system: SystemName;
  size: number;
  /** The share of an exact search's top ten that the vector stage finds. */
  agreement?: number;
}

export interface PeerFigures {
  measurements: Measurement[];
  start: StartFigures;
}
