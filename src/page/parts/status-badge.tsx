import type { Status } from "../../model/memory.js";
import { STATUS_NAMES } from "../words.js";

export function StatusBadge({ status }: { status: Status }) {
  return <span class={`badge ${status}`}>{STATUS_NAMES[status]}</span>;
}
