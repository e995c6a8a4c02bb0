import type { Runner } from "../../model/check.js";
import { canonicalName, isPackageManager, isRuntime, isSystemTool } from "../../text/tool-names.js";
import { indexBy, memoised } from "../../util/collections.js";
import { type Files, perTree } from "../files.js";
import { DENO_READERS } from "./deno.js";
import { DOTNET_READERS } from "./dotnet.js";
import { GO_READERS } from "./go.js";
import { GRADLE_READERS } from "./gradle.js";
import { IMAGE_READERS } from "./images.js";
import type { Declaration, ManifestContents, ManifestReader } from "./manifest.js";
import { MAVEN_READERS } from "./maven.js";
import { keysSought, looseNamesOf } from "./names.js";
import { NPM_READERS } from "./npm.js";
import { PHP_READERS } from "./php.js";
import { PYTHON_READERS } from "./python.js";
import { RUBY_READERS } from "./ruby.js";
import { RUST_READERS } from "./rust.js";
import { SWIFT_READERS } from "./swift.js";
import { TARGET_READERS, VERSION_FILE_READERS } from "./tools.js";

/** Known only so that a name which they may list is not called missing. */
const OTHER_ECOSYSTEMS: ManifestReader = {
  matches:
    /\/(?:build\.sbt|mix\.exs|pubspec\.yaml|Podfile|packages\.config|environment\.ya?ml|CMakeLists\.txt)$/,
  lists: "other",
  read: { gap: "is a kind of manifest that is not read" },
};

export const READERS = [
  ...NPM_READERS,
  ...PYTHON_READERS,
  ...GO_READERS,
  ...RUST_READERS,
  ...GRADLE_READERS,
  ...MAVEN_READERS,
  ...PHP_READERS,
  ...RUBY_READERS,
  ...DOTNET_READERS,
  ...DENO_READERS,
  ...SWIFT_READERS,
  ...TARGET_READERS,
  ...VERSION_FILE_READERS,
  ...IMAGE_READERS,
  OTHER_ECOSYSTEMS,
];

const MAX_REMEMBERED = 128;

const INCIDENTAL =
  /(?:^|\/)(?:_*(?:test[-_]?)?fixtures?_*|test[-_]?data|_?examples?|samples?|demos?|templates?|vendor(?:ed)?|third[-_]party|node_modules|__mocks__|\{\{[^/]*)\//i;

export interface Dependency extends Declaration {
  file: string;
}

interface Script {
  name: string;
  runner: Runner;
  file: string;
}

export interface Manifest
  extends Pick<ManifestReader, "lists">,
    Pick<ManifestContents, "gap" | "scriptGap" | "own"> {
  file: string;
  runners: Runner[];
  dependencies: Dependency[];
  scripts: Script[];
}

function readerOf(path: string): ManifestReader | undefined {
  const end = `/${path.split("/").slice(-2).join("/")}`;
  return READERS.find(({ matches }) => matches.test(end));
}

export function isManifest(path: string): boolean {
  return readerOf(path) !== undefined;
}

/** Of a fixture, an example or vendored code, and so not the project's own word. */
export function isIncidental(path: string): boolean {
  return INCIDENTAL.test(path);
}

function manifestOf(
  file: string,
  { lists, runners = [] }: ManifestReader,
  contents: ManifestContents,
): Manifest {
  const { dependencies = [], own, gap, scriptGap } = contents;
  const scripts = { package: own?.name ? [own.name] : [], ...contents.scripts };
  return {
    file,
    lists,
    runners,
    own,
    gap,
    scriptGap,
    dependencies: dependencies.map((declaration) => ({ ...declaration, file })),
    scripts: runners.flatMap((runner) => scripts[runner]?.map((name) => ({ name, runner, file })) ?? []),
  };
}

function unreadFor(gap: string): ManifestContents {
  return { gap, scriptGap: gap };
}

const lastReadAt = memoised((_file: string): { text?: string; manifest?: Manifest } => ({}), MAX_REMEMBERED);

/** Undefined if the file is missing, or is no manifest. */
export function readManifest(files: Files, file: string): Manifest | undefined {
  const reader = readerOf(file);
  if (!reader) return undefined;
  const { read } = reader;
  if (typeof read !== "function") return files.exists(file) ? manifestOf(file, reader, read) : undefined;
  const text = files.read(file);
  if (typeof text !== "string")
    return text.problem === "missing"
      ? undefined
      : manifestOf(file, reader, unreadFor(`cannot be read: ${text.why}`));
  const last = lastReadAt(file);
  if (last.text === text) return last.manifest;
  let standsAlone = true;
  const neighbours = () => {
    standsAlone = false;
    return files;
  };
  const manifest = manifestOf(
    file,
    reader,
    read({ file, text, neighbours }) ?? unreadFor("cannot be parsed"),
  );
  if (standsAlone) Object.assign(last, { text, manifest });
  return manifest;
}

/** Every manifest, incidental ones too, those nearest the root first. */
export const manifestsIn = perTree((files, paths): Manifest[] =>
  paths
    .flatMap((path) => readManifest(files, path) ?? [])
    .sort((one, other) => one.file.split("/").length - other.file.split("/").length),
);

/** What the project's own manifests declare. Fixtures, examples and vendored code are left out. */
export const declaredIn = perTree((files) => {
  const manifests = manifestsIn(files).filter(({ file }) => !isIncidental(file));
  return {
    dependencies: manifests.flatMap(({ dependencies }) => dependencies),
    scripts: manifests.flatMap(({ scripts }) => scripts),
    manifests,
  };
});

type Index = Map<string, Dependency[]>;

function indexedBy(keysOf: (dependency: Dependency) => string[]): (manifest: Manifest) => Index {
  const indexes = new WeakMap<Manifest, Index>();
  return (manifest) => {
    const index = indexes.get(manifest) ?? indexBy(manifest.dependencies, (one) => new Set(keysOf(one)));
    indexes.set(manifest, index);
    return index;
  };
}

const byName = indexedBy(({ name, aliases = [] }) => [name, ...aliases].map(canonicalName));
const byLooseName = indexedBy((one) => looseNamesOf(one).called);
const byFamily = indexedBy((one) => looseNamesOf(one).family);

/** What some manifests say of a thing, under any of its names. */
export function declarationsOf(name: string, manifests: Manifest[]): Dependency[] {
  const key = canonicalName(name);
  return manifests.flatMap((manifest) => byName(manifest).get(key) ?? []);
}

/** What a loose name surely means, and all that it may mean. A runtime is never a library that is named after it. */
export function relativesOf(name: string, manifests: Manifest[]): Record<"called" | "family", Dependency[]> {
  const keys = isRuntime(name) || isSystemTool(name) || isPackageManager(name) ? [] : keysSought(name);
  const found = (indexOf: typeof byName) =>
    manifests.flatMap((manifest) => keys.flatMap((key) => indexOf(manifest).get(key) ?? []));
  const called = found(byLooseName);
  return { called, family: [...new Set([...called, ...found(byFamily)])] };
}
