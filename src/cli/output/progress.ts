const CLEAR_LINE = "\r\x1b[K";
const BAR_WIDTH = 24;

/** One line on a terminal's error stream, which the next call replaces. Elsewhere nothing is shown. */
export function showProgress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE + text);
}

export function bar(done: number, total: number): string {
  const filled = Math.round((BAR_WIDTH * done) / total);
  return `${"█".repeat(filled).padEnd(BAR_WIDTH, "░")} ${Math.floor((100 * done) / total)}%`;
}

export function withProgress<Result>(work: Promise<Result>): Promise<Result> {
  return work.finally(() => showProgress(""));
}
