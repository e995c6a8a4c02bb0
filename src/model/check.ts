import type * as Zod from "zod";

export const RUNNERS = [
  "npm",
  "make",
  "just",
  "task",
  "composer",
  "deno",
  "mise",
  "pixi",
  "gradle",
  "gradle-project",
  "compose",
  "cargo",
  "cargo-feature",
  "cargo-example",
  "cargo-test",
  "cargo-bench",
  "program",
  "package",
] as const;

/**
 * What runs a script, or what else a command names. `npm` stands for all that run the scripts of package.json,
 * `compose` for a service, `cargo` for an alias, and `program` and `package` for those that the project itself makes.
 */
export type Runner = (typeof RUNNERS)[number];

/** A check that only reads files. Paths are relative to the handle's `root`. */
export type FileCheck =
  /** A file or a folder exists. `path` may contain `*`. */
  | { type: "path"; path: string }
  /** The file at `path` contains the text `contains`. */
  | { type: "text"; path: string; contains: string }
  /** The code or configuration has this name, anywhere or under `path`. With `defined`, the project's own code must define it: a test, a data file or a message does not count. */
  | { type: "symbol"; name: string; path?: string; defined?: boolean }
  /** The type `of` has a member with this name, or the function `of` has such a parameter. */
  | { type: "field"; of: string; name: string }
  /** The project has this command-line flag. */
  | { type: "flag"; name: string }
  /** Code or settings give this name the literal `equals`, as in `PORT: 8080`. `form` is the code around the literal. If that changes, as from seconds to minutes, the check is `unknown`. */
  | { type: "constant"; name: string; equals: string | number | boolean; path?: string; form?: string }
  /** There are `equals` entries at `path`. With `lines` it counts the lines that start that way, and with `of` the items of that list or enum in one file. */
  | { type: "count"; path: string; equals: number; lines?: string; of?: string }
  /** The JSON, YAML or TOML file at `path` has the value `equals` at `pointer`, which is a JSON pointer or a dotted path. */
  | { type: "value"; path: string; pointer: string; equals: unknown }
  /** The project has a script, task or target with this name. `runner` says of which tool, and `path` where to look. */
  | { type: "script"; name: string; path?: string; runner?: Runner }
  /** A manifest declares this package, runtime or service, in a version compatible with `version`. The name `.` means the project itself. */
  | { type: "dependency"; name: string; version?: string; path?: string };

/** Text that the output must hold, an exit code or HTTP status, or both. */
export type Expectation = string | number | { contains?: string; exitCode?: number; status?: number };

/** A check that acts outside the store. Only `verify` runs it, once a person has allowed it. */
export type ActiveCheck =
  /** The program and arguments in `argv` succeed, or give the text or the exit code in `expect`. */
  | { type: "command"; argv: string[]; expect?: Expectation }
  /** A request to `url` succeeds, or gives the text or the status in `expect`. */
  | { type: "http"; url: string; expect?: Expectation };

/** A test of a fact against the project. It holds, fails or is unknown. */
export type Check = FileCheck | ActiveCheck;

export interface Verdict {
  /** What cannot be checked is `unknown`, never `fails`. */
  result: "holds" | "fails" | "unknown";
  /** What was found, as one short line that is safe to show: `package.json now says react ^19.0.0`. */
  evidence: string;
  /** The file that decided it, which is the first place to look next time. */
  foundIn?: string;
  /** What the files have in place of what was sought, if one thing clearly is. */
  instead?: string;
}

/** A check, with how it stands for this reader. A list of them can be given to a write as it is. */
export type MemoryCheck = Check & {
  /** The store read it from the fact's own words. */
  derived: boolean;
  /** What cannot be checked is `unknown`, never `fails`. */
  result: Verdict["result"];
  /** What was found, in one line. */
  evidence: string;
  /** For `command`, `http` and a check that came over HTTP: whether a person on this machine has allowed it to run here. */
  allowed?: boolean;
};

export type CheckOf<Type extends Check["type"]> = Extract<Check, { type: Type }>;

type FieldsOf<Type extends Check["type"]> = Omit<CheckOf<Type>, "type">;

/** Handed to a descriptor, so that the page and the command's start do without zod. */
export interface FieldSchemas {
  z: typeof Zod;
  /** Relative to the root, and inside it. */
  path: Zod.ZodType<string>;
  /** Short, trimmed and not empty. */
  label: Zod.ZodType<string>;
  /** The same, but longer. */
  text: Zod.ZodString;
  /** Spaces count here, so it is not trimmed. */
  exactText: Zod.ZodString;
  json: Zod.ZodType<unknown>;
}

/** What follows the type in `--check`. Quotes group words. */
export interface TypedWords {
  words: [string, ...string[]];
  /** From this word to the end, with its spaces as typed. */
  textFrom(index: number): string;
  /** The same, as JSON where it is that. */
  valueFrom(index: number): unknown;
  /** The words before a bare `=>`, and what is expected after it. */
  beforeArrow: string[];
  expect: string | number | undefined;
}

/**
 * All that is particular to a type of check, but for the code that carries it out. That needs files, parsers and git,
 * so it stands in a table of `checks/probe.ts` or `checks/active.ts`, which the compiler holds to the same types.
 */
interface Descriptor<Type extends Check["type"]> {
  /** It only reads `files`, runs in the project's `folder`, or needs only the `network`. */
  uses: Type extends FileCheck["type"] ? "files" : "folder" | "network";
  fields(schemas: FieldSchemas): {
    [Name in keyof Required<FieldsOf<Type>>]: Zod.ZodType<FieldsOf<Type>[Name]>;
  };
  /** The fields that a model is told of. Every conversation pays for each. */
  advertised: string;
  /** What follows the type in `--check`, for help. */
  example: string;
  /** False for words that do not have the form of the example. */
  parse(typed: TypedWords): FieldsOf<Type> | false;
  /** For a reader, and much as `--check` takes it. */
  show(check: CheckOf<Type>): (string | undefined)[];
  /** What it is about, as a fact would name it. */
  names(check: CheckOf<Type>): string[];
}

/** Each quoted unless plain, so that a person sees where it ends. */
function asWords(...texts: (string | undefined)[]): (string | undefined)[] {
  return texts.map((text) =>
    text === undefined || /^[\w@%+=:,./^~<>*?&#-]+$/.test(text) ? text : JSON.stringify(text),
  );
}

function expectationField(
  { z, exactText }: FieldSchemas,
  codeField: "exitCode" | "status",
  meaning: string,
  code: Zod.ZodInt,
) {
  const wanted = exactText.min(1);
  const both = z.strictObject({ contains: wanted.optional(), [codeField]: code.optional() });
  return z
    .union([wanted, code, both], `must be text to find, ${meaning}, or { contains, ${codeField} }`)
    .optional();
}

function showExpected({ expect }: ActiveCheck): string | undefined {
  return expect === undefined ? undefined : `=> ${JSON.stringify(expect)}`;
}

function namesExpected({ expect }: ActiveCheck): string[] {
  const text = typeof expect === "object" ? expect.contains : expect;
  return typeof text === "string" ? [text.replace(/^v(?=\d)/, "")] : [];
}

const DESCRIPTORS: { [Type in Check["type"]]: Descriptor<Type> } = {
  path: {
    uses: "files",
    fields: ({ path }) => ({ path }),
    advertised: "path",
    example: "src/a.ts",
    parse: ({ textFrom }) => ({ path: textFrom(0) }),
    show: ({ path }) => asWords(path),
    names: ({ path }) => [path],
  },
  text: {
    uses: "files",
    fields: ({ path, exactText }) => ({ path, contains: exactText.min(1) }),
    advertised: "path,contains",
    example: "README.md pnpm install",
    parse: ({ words, textFrom }) => words.length > 1 && { path: words[0], contains: textFrom(1) },
    show: ({ path, contains }) => asWords(path, contains),
    names: ({ path, contains }) => [path, contains],
  },
  symbol: {
    uses: "files",
    fields: ({ z, label, path }) => ({ name: label, path: path.optional(), defined: z.boolean().optional() }),
    advertised: "name,path?",
    example: "parseOrder [src]",
    parse: ({ words: [name, path, ...extra] }) => extra.length === 0 && { name, path },
    show: ({ name, path }) => asWords(name, path),
    names: ({ name }) => [name],
  },
  field: {
    uses: "files",
    fields: ({ label }) => ({ of: label, name: label }),
    advertised: "of,name",
    example: "Order total",
    parse: ({ words: [of, name, ...extra] }) => name !== undefined && extra.length === 0 && { of, name },
    show: ({ of, name }) => asWords(of, name),
    names: ({ of, name }) => [of, name],
  },
  flag: {
    uses: "files",
    fields: ({ label }) => ({ name: label }),
    advertised: "name",
    example: "--dry-run",
    parse: ({ words: [name, ...extra] }) => extra.length === 0 && { name },
    show: ({ name }) => asWords(name),
    names: ({ name }) => [name],
  },
  constant: {
    uses: "files",
    fields: ({ z, label, path, text }) => ({
      name: label,
      equals: z.union([text, z.number(), z.boolean()], "must be text, a number, true or false"),
      path: path.optional(),
      form: text.optional(),
    }),
    advertised: "name,equals,path?",
    example: "POOL_SIZE 10 [src/db.ts]",
    parse: ({ words: [name, equals, path, ...extra] }) =>
      equals !== undefined && extra.length === 0 && { name, equals, path },
    show: ({ name, equals, path }) => asWords(name, String(equals), path),
    names: ({ name, equals }) => [name, String(equals)],
  },
  count: {
    uses: "files",
    fields: ({ z, label, path }) => ({
      path,
      equals: z.int().min(0),
      lines: label.optional(),
      of: label.optional(),
    }),
    advertised: "path,equals,lines?",
    example: "src/tools/*.ts 12",
    parse: ({ words: [path, equals, ...start], textFrom }) =>
      /^\d+$/.test(equals ?? "") && {
        path,
        equals: Number(equals),
        lines: start.length > 0 ? textFrom(2) : undefined,
      },
    show: ({ path, equals, lines, of }) => asWords(path, String(equals), lines, of && `of:${of}`),
    names: ({ equals }) => [String(equals)],
  },
  value: {
    uses: "files",
    fields: ({ path, exactText, json }) => ({ path, pointer: exactText, equals: json }),
    advertised: "path,pointer,equals",
    example: "package.json /engines/node >=20",
    parse: ({ words: [path, pointer = "", ...value], valueFrom }) =>
      value.length > 0 && { path, pointer, equals: valueFrom(2) },
    show: ({ path, pointer, equals }) => [...asWords(path, pointer), JSON.stringify(equals)],
    names: ({ equals }) => [String(equals).replace(/^[\^~<>=v ]+/, "")],
  },
  script: {
    uses: "files",
    fields: ({ z, label, path }) => ({
      name: label,
      path: path.optional(),
      runner: z.enum(RUNNERS).optional(),
    }),
    advertised: "name",
    example: "build",
    parse: ({ words: [name, path, ...extra] }) => extra.length === 0 && { name, path },
    show: ({ name, path }) => asWords(name, path),
    names: ({ name }) => [name],
  },
  dependency: {
    uses: "files",
    fields: ({ label, path }) => ({ name: label, version: label.optional(), path: path.optional() }),
    advertised: "name,version?",
    example: "postgres 15",
    parse({ words: [first, ...others] }) {
      const nameAndVersion = /^(.+)@([^@]+)$/.exec(first)?.slice(1) ?? [first];
      const [name = first, version, path, ...extra] = [...nameAndVersion, ...others];
      return extra.length === 0 && { name, version, path };
    },
    show: ({ name, version, path }) => asWords(name, version, path),
    names: ({ name, version }) => (version ? [name, version] : [name]),
  },
  command: {
    uses: "folder",
    fields: (schemas) => ({
      argv: schemas.z
        .array(schemas.exactText)
        .max(100)
        .refine(([program]) => Boolean(program?.trim()), 'must name a program, as in ["node", "--version"]'),
      expect: expectationField(schemas, "exitCode", "an exit code", schemas.z.int().min(0).max(255)),
    }),
    advertised: "argv,expect?",
    example: "node --version => v20",
    parse: ({ beforeArrow, expect }) => ({ argv: beforeArrow, expect }),
    show: (check) => [...asWords(...[check.argv].flat()), showExpected(check)],
    names: namesExpected,
  },
  http: {
    uses: "network",
    fields: (schemas) => ({
      url: schemas.text.refine(
        (url) => /^https?:\/\//i.test(url) && URL.canParse(url),
        "must start with http:// or https://, and name a host",
      ),
      expect: expectationField(schemas, "status", "a status", schemas.z.int().min(100).max(599)),
    }),
    advertised: "url,expect?",
    example: "https://host/health => 200",
    parse: ({ words: [url], beforeArrow, expect }) => beforeArrow.length === 1 && { url, expect },
    show: (check) => [...asWords(check.url), showExpected(check)],
    names: namesExpected,
  },
};

/** In the order in which help lists them. */
export const CHECK_TYPES = Object.entries(DESCRIPTORS).map(([type, descriptor]) => ({
  ...(descriptor as Descriptor<Check["type"]>),
  type,
}));

/** Undefined for a type that was mistyped, or that a later version has stored. */
export function checkTypeNamed(name: string) {
  return CHECK_TYPES.find(({ type }) => type === name);
}

/** What a check is about, as a fact would name it. */
export function namesIn(check: Check): string[] {
  return checkTypeNamed(check.type)?.names(check) ?? [];
}

export function isFileCheck(check: Check): check is FileCheck {
  return (checkTypeNamed(check.type)?.uses ?? "files") === "files";
}

export function runsInFolder({ type }: ActiveCheck): boolean {
  return checkTypeNamed(type)?.uses === "folder";
}
