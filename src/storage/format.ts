import { StilltrueError } from "../model/errors.js";

export function refuseNewerFormat(store: string, format: number, known: number): void {
  if (format <= known) return;
  throw new StilltrueError(
    "newer-store",
    `${store} has format ${format}, and this stilltrue reads up to format ${known}. Upgrade stilltrue.`,
  );
}
