/** Each form that a pattern can take, with one group, optional sign or set of letters decided at a time. */
function formsOf(pattern: string): string[] {
  const choice = /\(\?:([^()]*)\)(\?)?|\[(\w+)\]|(\\\.|\w)\?/.exec(pattern);
  if (!choice) return pattern.split("|");
  const [whole, group, isOptional, letters = "", sign] = choice;
  const options = sign
    ? ["", sign]
    : group
      ? [...(isOptional ? [""] : []), ...group.split("|")]
      : [...letters];
  const [before, after] = [pattern.slice(0, choice.index), pattern.slice(choice.index + whole.length)];
  return options.flatMap((option) => formsOf(before + option + after));
}

/** The names of the files that a pattern on a path's end matches, with `*` for any text. */
export function fileNamesOf(pattern: RegExp): string[] {
  const source = pattern.source
    .replace(/\(\?!(?:[^()]|\([^()]*\))*\)/g, "")
    .replace(/\(\?:\^\|\\\/\)|\\\//g, "/")
    .replace(/(?:\[[^\]]*\]|\\w)[*+]|\[\^\/\]/g, "*")
    .replaceAll("[.-]", String.raw`(?:\.|-)`);
  const names = formsOf(source).map((form) =>
    form.replace(/[\\$]/g, "").replace(/^\/|^\*?/, (start) => (start === "/" ? "" : "*")),
  );
  const wrong = names.find((name) => !pattern.test(`/${name.replaceAll("*", "x")}`));
  if (wrong) throw new Error(`${wrong} does not match ${pattern}, so that pattern cannot be put into words.`);
  return [...new Set(names)];
}
