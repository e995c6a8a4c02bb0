import type { CheckOf, Verdict } from "../../model/check.js";
import { setOf } from "../../text/patterns.js";
import {
  canonicalName,
  ecosystemOf,
  isPackageManager,
  isRuntime,
  isService,
  isSystemTool,
  rivalToolsOf,
} from "../../text/tool-names.js";
import { safeExcerpt } from "../files.js";
import { type Dependency, declarationsOf, type Manifest, relativesOf } from "../manifests/index.js";
import { plainJavaVersion } from "../manifests/jvm.js";
import {
  isFloor,
  lowestOf,
  majorOf,
  meetsFloor,
  overlaps,
  rangeOf,
  THIS_PROJECT,
} from "../manifests/manifest.js";
import { askManifests, butItHas, type Probing, refuted, unknown, unknownFrom, upheld } from "./verdicts.js";

/** Libraries that talk to a service without having its name in theirs. */
const CLIENTS: Record<string, RegExp> = {
  postgres: /^pg|psycopg|asyncpg|npgsql|lib\/pq|\/pgx|supabase|neondatabase/,
  postgis: /postgres|^pg|psycopg|asyncpg|npgsql|geoalchemy/,
  mysql: /mariadb|planetscale/,
  mariadb: /mysql/,
  mongodb: /mongo|^motor$/,
  redis: /valkey|^bull|sidekiq|jedis|lettuce|laravel\/framework/,
  valkey: /redis/,
  rabbitmq: /amqp|pika|rabbit|bunny/,
};
const ANY_DATABASE_CLIENT =
  /prisma|drizzle|typeorm|sequelize|knex|kysely|sqlalchemy|django|gorm|sqlx|diesel|laravel\/framework|doctrine|jpa|jdbc|entityframework/;

/** Here a thing mostly comes in by a package that has it in its name, as `tailwindcss-rails` does. */
const WRAPS_OTHERS = setOf("jvm php ruby dotnet");

const notShown = (name: string) => unknown(`no file shows whether ${safeExcerpt(name)} is in use`);

function rivalsIn(name: string, manifests: Manifest[]): Dependency[] {
  return rivalToolsOf(name).flatMap((rival) => declarationsOf(rival, manifests).slice(0, 1));
}

function absentFrom(manifests: Manifest[], name: string, { hint, wording }: Probing): Verdict {
  const nearest =
    manifests.find(({ file }) => file === hint) ??
    manifests.find((manifest) => rivalsIn(name, [manifest]).length > 0) ??
    manifests[0];
  if (!nearest) return unknown(`no manifest was found that could list ${safeExcerpt(name)}`);
  const rivals = rivalsIn(name, [nearest]).map((rival) => rival.written ?? rival.name);
  const lacks = `${wording.lacks("list")} ${safeExcerpt(name)}`;
  return refuted(`${safeExcerpt(nearest.file)} ${lacks}${butItHas(rivals)}`, nearest.file);
}

/** Many projects commit no lock file, so only another manager's presence refutes one. */
function judgeManager(name: string, manifests: Manifest[], { wording }: Probing): Verdict {
  // Any Python tool can install from a requirements file, and `engines` may name managers that nobody uses.
  const rival = rivalsIn(name, manifests).find(
    (one) => one.name !== "pip" && ["pin", "implied"].includes(one.role),
  );
  if (!rival) return notShown(name);
  const broken = manifests.find(({ gap, lists }) => gap?.startsWith("cannot") && lists === ecosystemOf(name));
  if (broken) return unknownFrom(broken);
  const names = `${safeExcerpt(rival.name)}, not ${safeExcerpt(name)}`;
  return refuted(`${safeExcerpt(rival.file)} ${wording.says} the package manager is ${names}`, rival.file);
}

/** A service may be hosted elsewhere, as long as something in the project could talk to it. */
function judgeService(name: string, manifests: Manifest[], probing: Probing): Verdict {
  const key = canonicalName(name);
  const composed = manifests.filter(({ lists }) => lists === "services");
  const mayUseAnyDatabase = rivalToolsOf(key).includes("sqlite") && rivalsIn(key, composed).length === 0;
  const isClient = (library: string) =>
    library.includes(key) ||
    CLIENTS[key]?.test(library) ||
    (mayUseAnyDatabase && ANY_DATABASE_CLIENT.test(library));
  const client = manifests
    .flatMap(({ dependencies }) => dependencies)
    .find((one) => isClient(one.name.toLowerCase()));
  if (client)
    return unknown(
      `no image of ${safeExcerpt(name)} is declared, but ${safeExcerpt(client.file)} has ${safeExcerpt(client.name)}`,
    );
  if (key === "sqlite") return unknown("SQLite needs neither an image nor a package");
  const open = composed.find(({ gap }) => gap);
  return open ? unknownFrom(open) : absentFrom(composed, name, probing);
}

function judgePackage(name: string, manifests: Manifest[], probing: Probing): Verdict {
  const ecosystem = ecosystemOf(name);
  const couldList = ({ lists }: Manifest) =>
    ecosystem ? lists === ecosystem : lists && lists !== "services";
  const isSetup = ({ file }: Manifest) =>
    (ecosystem ?? "python") === "python" && /setup\.(?:py|cfg)$/.test(file);
  const open = manifests.find((manifest) => manifest.gap && (couldList(manifest) || isSetup(manifest)));
  if (open) return unknownFrom(open);
  // "Radix UI" is a family of packages, and "Testing Library" too.
  const letters = (text: string) => text.toLowerCase().replace(/[^a-z\d]/g, "");
  const wrappers = manifests
    .filter(({ lists = "" }) => !ecosystem && WRAPS_OTHERS.has(lists))
    .flatMap(({ dependencies }) => dependencies.filter((one) => letters(one.name).includes(letters(name))));
  const [relative] = [...relativesOf(name, manifests).family, ...wrappers];
  if (relative) return unknown(`${safeExcerpt(relative.file)} has only ${safeExcerpt(relative.name)}`);
  return absentFrom(manifests.filter(couldList), name, probing);
}

/** The verdict on a name that none of the manifests has. */
function judgeUndeclared(name: string, manifests: Manifest[], probing: Probing): Verdict {
  if (isPackageManager(name)) return judgeManager(name, manifests, probing);
  if (isRuntime(name) || isSystemTool(name) || canonicalName(name) === "rust-edition") return notShown(name);
  return (isService(name) ? judgeService : judgePackage)(name, manifests, probing);
}

function statement({ file, name, version, written, role }: Dependency, says = "says"): string {
  if (role === "implied" && !written) return `${safeExcerpt(file)} shows that ${safeExcerpt(name)} is in use`;
  return `${safeExcerpt(file)} ${says} ${safeExcerpt(written ?? `${name} ${version ?? ""}`)}`;
}

function hasFloorsAndPins(name: string): boolean {
  return isRuntime(name) || isPackageManager(name);
}

/** "Node 18+" is about what is required, and "Node 20" about what is run. */
function preferredRole(claimed: string) {
  return isFloor(claimed) ? "floor" : "pin";
}

/** People also name these by the level that the code is written to, whichever release runs it. */
const NAMED_BY_LEVEL = setOf("java php rust swift");

function deciding(name: string, claimed: string, declarations: Dependency[]): Dependency[] {
  const versioned = declarations.filter(({ role }) => role !== "implied");
  // People name a Go project's version by its go directive, whichever image builds it.
  if (!hasFloorsAndPins(name) || (canonicalName(name) === "go" && !isFloor(claimed))) return versioned;
  const preferred = versioned.filter(({ role }) => role === preferredRole(claimed));
  const levels = NAMED_BY_LEVEL.has(canonicalName(name))
    ? versioned.filter(
        ({ role, range = "" }) => role === "floor" && overlaps(claimed, lowestOf(range) ?? "<0"),
      )
    : [];
  if (preferred.length > 0) return isFloor(claimed) ? preferred : [...preferred, ...levels];
  // A package that merely has a runtime's name says nothing of the runtime.
  return isRuntime(name) ? versioned.filter(({ role }) => role !== "package") : versioned;
}

function agrees(claimed: string, { range, role }: Dependency): boolean {
  if (range === undefined) return false;
  return role === "floor" && isFloor(claimed) ? meetsFloor(claimed, range) : overlaps(claimed, range);
}

const isByYear = (range?: string) => majorOf(range) >= 2000;

/** The one version that all of them state. A package that may be any of several states none. */
function soleVersionOf(declarations: Dependency[]): Pick<Verdict, "instead"> {
  const [instead, ...others] = new Set(
    declarations.map(({ range = "", role }) =>
      role !== "floor" && range.includes("||") ? undefined : lowestOf(range),
    ),
  );
  return instead && others.length === 0 ? { instead } : {};
}

function refutedBy(refuting: Dependency[], name: string, manifests: Manifest[], probing: Probing): Verdict {
  const vague = refuting.find(({ range }) => range === undefined);
  if (vague) return unknown(`${statement(vague)}, which names no version`);
  const nearest = refuting.find(({ file }) => file === probing.hint) ?? refuting[0];
  if (!nearest) return unknown(`no file states the version of ${safeExcerpt(name)}`);
  const broken = manifests.find(({ gap }) => gap?.startsWith("cannot"));
  if (broken) return unknownFrom(broken);
  return { ...refuted(statement(nearest, probing.wording.says), nearest.file), ...soleVersionOf(refuting) };
}

function judgeVersion(name: string, claimed: string, manifests: Manifest[], probing: Probing): Verdict {
  const candidates = deciding(name, claimed, declarationsOf(name, manifests));
  const agreeing = candidates.filter((declaration) => agrees(claimed, declaration));
  const inForce = agreeing.find(({ isOverriddenHere }) => !isOverriddenHere);
  if (inForce) return upheld(statement(inForce), inForce.file);
  if (agreeing[0]) return unknown(`${statement(agreeing[0])}, but its .env chooses another version`);
  const refuting = isService(name) ? candidates.filter(({ role }) => role === "pin") : candidates;
  return refutedBy(refuting, name, manifests, probing);
}

/**
 * Any of a family bears out a version, but only what the name surely means refutes it: Spring Boot 3 has Spring 6.
 * A check that held has shown that the family is numbered as the name is.
 */
function judgeLoosely(name: string, claimed: string, manifests: Manifest[], probing: Probing): Verdict {
  const { called, family } = relativesOf(name, manifests);
  const agreeing = family.find((declaration) => agrees(claimed, declaration));
  if (agreeing) return upheld(statement(agreeing), agreeing.file);
  const isComparable = ({ role, range }: Dependency) =>
    role !== "implied" && isByYear(range) === isByYear(claimed);
  const sure = called.filter(isComparable);
  const refuting =
    sure.length > 0 ? sure : family.filter((one) => one.file === probing.hint && isComparable(one));
  // JUnit 4 may stand beside a JUnit 5 whose version a parent manages.
  const groups = new Set(family.filter(isComparable).map(({ group }) => group));
  const managed = family.find(({ role, group }) => role === "implied" && group && !groups.has(group));
  if (managed) return unknown(`no file states the version of ${safeExcerpt(managed.name)}`);
  const distance = ({ range }: Dependency) => Math.abs(majorOf(range) - majorOf(claimed)) || 0;
  return refutedBy(
    refuting.sort((a, b) => distance(a) - distance(b)),
    name,
    manifests,
    probing,
  );
}

/** The main manifests are those nearest the root. */
function judgeOwnVersion(claimed: string, manifests: Manifest[], probing: Probing): Verdict {
  const owners = manifests.filter(({ own }) => own);
  const depthOf = (file = "") => file.split("/").length;
  const versions = owners.flatMap(({ file, own: { version } = {} }): Dependency[] =>
    version ? [{ file, name: "version", role: "package", version, range: rangeOf(version) }] : [],
  );
  const main = versions.filter(({ file }) => depthOf(file) === depthOf(owners[0]?.file));
  const agreeing = [...main, ...versions].find((one) => agrees(claimed, one));
  if (agreeing && main.includes(agreeing)) return upheld(statement(agreeing), agreeing.file);
  if (agreeing) return unknown(`${statement(agreeing)}, but is not the main manifest`);
  // A release tool fills in such a version as it publishes.
  const stated = main.filter(({ range }) => range !== "0.0.0");
  return refutedBy(stated, "the project", manifests, probing);
}

export function probeDependency({ name, version, path }: CheckOf<"dependency">, probing: Probing): Verdict {
  const isJava = canonicalName(name) === "java";
  const claimed = version === undefined ? undefined : rangeOf(isJava ? plainJavaVersion(version) : version);

  function judge(manifests: Manifest[]): Verdict {
    if (name === THIS_PROJECT && claimed) return judgeOwnVersion(claimed, manifests, probing);
    const exact = declarationsOf(name, manifests);
    const relatives = exact.length > 0 || isService(name) ? undefined : relativesOf(name, manifests);
    if (claimed && relatives?.family.length) return judgeLoosely(name, claimed, manifests, probing);
    const declarations = relatives?.called ?? exact;
    const first = declarations.find(({ role }) => role !== "implied") ?? declarations[0];
    if (!first) return judgeUndeclared(name, manifests, probing);
    if (version === undefined) return upheld(statement(first), first.file);
    if (claimed === undefined)
      return unknown(`"${safeExcerpt(version)}" is not a version that can be compared`);
    return judgeVersion(name, claimed, manifests, probing);
  }

  function isSettledBy(manifest: Manifest): boolean {
    if (claimed === undefined || !hasFloorsAndPins(name)) return true;
    return declarationsOf(name, [manifest]).some(({ role }) => role === preferredRole(claimed));
  }

  /** A major release may be a package of its own beside the old one, as `xunit.v3` is. */
  function judgeWithSuccessors(manifests: Manifest[]): Verdict {
    const verdict = judge(manifests);
    if (verdict.result !== "fails" || !claimed) return verdict;
    const [successor] = ["", "v"].flatMap(
      (mark) => relativesOf(`${name} ${mark}${majorOf(claimed)}`, manifests).family,
    );
    return successor && !hasFloorsAndPins(name) && !isService(name)
      ? unknown(`${verdict.evidence}, but ${statement(successor)}`)
      : verdict;
  }

  if (canonicalName(name) === "" || (name === THIS_PROJECT && !claimed))
    return unknown("the check names no dependency");
  return askManifests({ judge: judgeWithSuccessors, isSettledBy }, path, probing);
}
