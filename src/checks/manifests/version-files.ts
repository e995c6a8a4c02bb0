import { entriesAt, textAt } from "../documents.js";
import { rangeOf } from "../versions.js";
import { type Declaration, type Reader, type Source, structured } from "./manifest.js";

/** A version may follow its distribution, as in `ruby-3.3.0`, `temurin-21` or `cpython@3.12`. */
function pin(name: string, version: string): Declaration {
  return {
    name,
    role: "pin",
    version,
    range: rangeOf(version.replace(/^(?:ruby|cpython|temurin|openjdk)[-@]/, "")),
  };
}

function wordsByLine(text: string): string[][] {
  return text.split("\n").map((line) => line.split("#", 1)[0]?.match(/\S+/g) ?? []);
}

function versionFile(matches: RegExp, runtime: string): Reader {
  const versionsIn = (text: string) =>
    wordsByLine(text)
      .flat()
      .filter((word) => !word.includes("="));
  return {
    matches,
    read: ({ text }) => ({ dependencies: versionsIn(text).map((word) => pin(runtime, word)) }),
  };
}

function readToolVersions({ text }: Source) {
  const lines = wordsByLine(text);
  return { dependencies: lines.flatMap(([name = "", ...versions]) => versions.map((one) => pin(name, one))) };
}

/** A tool may be named with its back end, as in `npm:prettier` or `aqua:astral-sh/uv`. */
const readMise = structured("TOML", (document) => ({
  dependencies: entriesAt(document, "tools").flatMap(([tool, wanted]) => {
    const name = tool.slice(tool.indexOf(":") + 1);
    const short = name.startsWith("@") ? name : name.slice(name.lastIndexOf("/") + 1);
    return [wanted].flat().map((one) => pin(short, textAt(one) ?? textAt(one, "version") ?? ""));
  }),
}));

export const VERSION_FILE_READERS: Reader[] = [
  versionFile(/\/\.(?:nvmrc|node-version)$/, "node"),
  versionFile(/\/\.python-version$/, "python"),
  versionFile(/\/\.ruby-version$/, "ruby"),
  versionFile(/\/\.go-version$/, "go"),
  { matches: /\/\.tool-versions$/, read: readToolVersions },
  { matches: /\/\.?mise(?:\/config)?\.toml$/, read: readMise },
];
