/** Backslashes would not do: renderers make links of bare addresses, and mentions of @names, everywhere else. */
export function codeSpan(text: string): string {
  const longestRun = Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longestRun + 1);
  return longestRun > 0 ? `${fence} ${text} ${fence}` : `${fence}${text || " "}${fence}`;
}
