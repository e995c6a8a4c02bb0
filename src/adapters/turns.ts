const lastInLine = new Map<string, Promise<unknown>>();

/** Runs the work once all earlier work under this name has ended, whether well or not. */
export async function inTurn<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  const turn = (lastInLine.get(name) ?? Promise.resolve()).then(work, work);
  lastInLine.set(name, turn);
  try {
    return await turn;
  } finally {
    if (lastInLine.get(name) === turn) lastInLine.delete(name);
  }
}
