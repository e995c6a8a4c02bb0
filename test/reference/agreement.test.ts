import { afterAll, expect, it } from "vitest";
import { settingsInput } from "../../src/operations/input/parse.js";
import { POSTGRES_VARIABLES } from "../../src/storage/location.js";
import {
  closeCompiler,
  type Declared,
  fieldsOf,
  partsOf,
  publicType,
  tagOf,
  typeOf,
  wordsOf,
} from "./declarations.js";
import { settingsPage, variableGroups } from "./settings-page.js";
import { allIn, foundIn } from "./sources.js";

// The types of codes and variables admit any string, so the compiler cannot keep them in step with the code.

afterAll(closeCompiler);

const codesOf = (...unions: Declared[]) => unions.flatMap(wordsOf).map(([word]) => word);
const groupsOf = (name: string) => partsOf(publicType(name));
const without = (names: string[], known: string[]) => names.filter((name) => !known.includes(name));

const source = allIn("src", /(?<!\.d)\.ts$/);
/** With no comment, and no member of a documented union, which follows one. */
const used = source.replace(/\/\*\*(?:(?!\*\/).)*\*\/(?:\s*\| "[\w-]+")?/gs, "");
const DOCTOR = /doctor|host-health/;

const errors = codesOf(...groupsOf("ErrorCode"));
const warnings = codesOf(publicType("WarningCode"));
const notices = codesOf(...groupsOf("NoticeCode"));
const [mended = [], problems = [], advice = []] = groupsOf("DoctorCode").map((group) => codesOf(group));

it("every documented code is in use, and has a meaning", () => {
  const unions = [publicType("WarningCode"), ...["ErrorCode", "NoticeCode", "DoctorCode"].flatMap(groupsOf)];
  expect(
    unions.flatMap(wordsOf).filter(([word, meaning]) => !meaning || !used.includes(`"${word}"`)),
  ).toEqual([]);
});

it("every error code is documented", () => {
  const thrown = foundIn(source, /new StilltrueError\(\s*"([\w-]+)"/g);
  expect(thrown).toContain("invalid");
  expect(without(thrown, errors)).toEqual([]);
});

it("every notice and warning is documented", () => {
  // The hook shows only the messages of its own problems.
  const files = allIn("src", new RegExp(String.raw`^(?!.*(?:${DOCTOR.source}|cli.hook)).*\.ts$`));
  const given = foundIn(files, /(?:\bcode: |\b(?:warn|advise)\(\s*|noticeOf\(\w+, )"([a-z-]+)"/g);
  // Some answers have a union of their own, as for what `capture` skips. `custom` is zod's.
  const ofTheirOwn = foundIn(foundIn(used, /\bcode:((?:\s*\|?\s*"[\w-]+"){2,})/g).join(), /"([\w-]+)"/g);
  expect(given).toContain("keywords-only");
  expect(without(given, [...notices, ...warnings, ...errors, ...ofTheirOwn, "custom"])).toEqual([]);
});

it("every finding of doctor is documented, under its level", () => {
  const files = allIn("src", new RegExp(String.raw`(?:${DOCTOR.source}).*\.ts$`));
  const madeBy = (maker: string) => foundIn(files, new RegExp(String.raw`\b${maker}\s*"([\w-]+)"`, "g"));
  expect(madeBy(String.raw`(?:fixable\(|code:)`)).toEqual(mended.toSorted());
  expect(madeBy(String.raw`advice\(`)).toEqual(advice.toSorted());
  expect(without(madeBy(String.raw`problem\(`), [...problems, ...mended])).toEqual([]);
});

it("the documented variables are those that are read", () => {
  const documented = variableGroups().flatMap((group) => fieldsOf(typeOf(group)).map(({ name }) => name));
  expect(documented.filter((name) => !used.includes(name))).toEqual([]);

  const read = foundIn(
    used,
    /(?:process\.env\.|(?:folderFrom|pathIn|proxySetting|\.env)\(")([A-Z_]+)\b(?! =[^=])/g,
  );
  // The system or a coding agent sets these, and never a user.
  const theirs = /^(?:APPDATA|CLAUDE_(?:CODE|PLUGIN|PROJECT)_)/;
  const page = settingsPage();
  expect(read).toContain(POSTGRES_VARIABLES.settings[0]);
  expect(read.filter((name) => !theirs.test(name) && !page.includes(`\`${name}\``))).toEqual([]);
});

it("the defaults that an editor shows are the real ones", () => {
  const options = typeOf(publicType("StoreOptions"));
  for (const [name, value] of Object.entries(settingsInput.parse({}))) {
    const field = options.getProperty(name);
    expect(field && tagOf(field, "default"), name).toBe(JSON.stringify(value));
  }
});
