import { at, entriesAt, textAt } from "../documents.js";
import { isRuntime } from "../names.js";
import { rangeOf } from "../versions.js";
import { type Contents, type Declaration, type Reader, type Source, structured } from "./manifest.js";

const MAX_REFERENCE = 500;
const VARIABLE = /\$\{(\w+)(?::?-([^${}]*))?\}|\$(\w+)/g;
/** Publishers whose tags are the runtime's version. Those of `calico/node` or `devcontainers/python` are not. */
const RUNTIME_PUBLISHERS = /^(?:library|docker\.io|bitnami|cimg|circleci|oven|denoland|amd64|arm64v8)$/;
/** What an image is built on, as in `pgvector:pg17` or `uv:python3.12-bookworm`. */
const BUILT_ON = /(?:^|-)(pg|python|nodejs|node)(\d+(?:\.\d+)*)(?=$|-)/g;

function expand(text: string, values = new Map<string, string>()): string {
  return text
    .slice(0, MAX_REFERENCE)
    .replace(VARIABLE, (whole, braced, fallback, bare) => values.get(braced ?? bare) || (fallback ?? whole));
}

function declarationsOf(reference: string): Declaration[] {
  const [written = ""] = reference.split("@", 1);
  const [image = "", publisher = "library"] = written.split("/").reverse();
  const [name = "", version = ""] = image.split(":");
  const number = /^v?(\d+(?:\.\d+)*)(?:$|-|(?:rc|beta|alpha)\d)/.exec(version)?.[1];
  const isOwnVersion = !isRuntime(name) || RUNTIME_PUBLISHERS.test(publisher);
  const bases = [...version.matchAll(BUILT_ON)].map(
    ([, base = "", of = ""]): Declaration => ({
      name: base === "pg" ? "postgres" : base,
      role: "pin",
      version: of,
      range: rangeOf(of),
      written,
    }),
  );
  const range = number && isOwnVersion ? rangeOf(number) : undefined;
  return [{ name, role: isOwnVersion ? "pin" : "implied", version, range, written }, ...bases];
}

function contentsOf(references: string[], hasIncludes = false): Contents {
  const all = references.flatMap(declarationsOf);
  const dependencies = all.filter(({ name }) => /^\w[\w.-]*$/.test(name));
  const isOpen = hasIncludes || dependencies.length < all.length;
  return { dependencies, gap: isOpen ? "takes images from variables or other files" : undefined };
}

function readDockerfile({ text }: Source): Contents {
  const defaults = new Map<string, string>();
  const stages = new Set(["scratch"]);
  const references: string[] = [];
  for (const line of text.replaceAll("\\\n", " ").split("\n")) {
    const [verb = "", ...words] = line.trim().split(/\s+/);
    // Only the arguments before the first FROM can be used in one.
    if (/^arg$/i.test(verb) && references.length === 0)
      for (const [name = "", value = ""] of words.map((word) => word.replace(/["']/g, "").split("=")))
        defaults.set(name, expand(value, defaults));
    if (!/^from$/i.test(verb)) continue;
    const [image, as, stage] = words.filter((word) => !word.startsWith("--"));
    if (!image || (as && !/^as$/i.test(as))) continue;
    if (!stages.has(image.toLowerCase())) references.push(expand(image.replaceAll('"', ""), defaults));
    if (stage) stages.add(stage.toLowerCase());
  }
  return contentsOf(references);
}

const readCompose = structured("YAML", (document) => {
  const services = entriesAt(document, "services").map(([, service]) => service);
  if (services.length === 0) return { gap: "defines no services of its own" };
  const images = services.flatMap((service) => textAt(service, "image") ?? []);
  const includes = [at(document, "include"), ...services.map((service) => at(service, "extends", "file"))];
  return contentsOf(
    images.map((image) => expand(expand(image))),
    includes.some(Boolean),
  );
});

export const IMAGE_READERS: Reader[] = [
  { matches: /\/(?:docker-)?compose(?:[.-][\w.-]+)?\.ya?ml$/, lists: "services", read: readCompose },
  {
    matches: /\/(?:Docker|Container)file(?:[.-](?!.*(?:dockerignore|\.md)$|md$)[\w.-]+)?$|\.[Dd]ockerfile$/,
    read: readDockerfile,
  },
];
