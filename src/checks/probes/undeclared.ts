import type { Verdict } from "../../model/check.js";
import { safeExcerpt } from "../evidence.js";
import type { Dependency, Manifest } from "../manifests/index.js";
import { declarationsOf } from "../manifests/lookup.js";
import {
  canonicalName,
  ecosystemOf,
  isPackageManager,
  isRuntime,
  isService,
  isSystemTool,
  rivalsOf,
} from "../names.js";
import { unknownFrom } from "./in-manifests.js";
import { fails, type Probing, unknown } from "./verdicts.js";

/** Libraries that talk to a service without having its name in theirs. */
const CLIENTS: Record<string, RegExp> = {
  postgres: /^pg|psycopg|asyncpg|lib\/pq|\/pgx|supabase|neondatabase/,
  mysql: /mariadb|planetscale/,
  mariadb: /mysql/,
  mongodb: /mongo|^motor$/,
  redis: /valkey|^bull/,
  valkey: /redis/,
  rabbitmq: /amqp|pika/,
};
const ANY_DATABASE_CLIENT = /prisma|drizzle|typeorm|sequelize|knex|kysely|sqlalchemy|django|gorm|sqlx|diesel/;

function rivalsIn(name: string, manifests: Manifest[]): Dependency[] {
  return rivalsOf(name).flatMap((rival) => declarationsOf(rival, manifests).slice(0, 1));
}

function absentFrom(manifests: Manifest[], name: string, { hint, wording }: Probing): Verdict {
  const nearest =
    manifests.find(({ file }) => file === hint) ??
    manifests.find((manifest) => rivalsIn(name, [manifest]).length > 0) ??
    manifests[0];
  if (!nearest) return unknown(`no manifest was found that could list ${safeExcerpt(name)}`);
  const rivals = rivalsIn(name, [nearest]).map((rival) => rival.written ?? rival.name);
  const addition = rivals.length > 0 ? `; it has ${safeExcerpt(rivals.join(", "))}` : "";
  return fails(
    `${safeExcerpt(nearest.file)} ${wording.lacks("list")} ${safeExcerpt(name)}${addition}`,
    nearest.file,
  );
}

/** Many projects commit no lock file, so only another manager's presence refutes one. */
function judgeManager(name: string, manifests: Manifest[], { wording }: Probing): Verdict {
  // Any Python tool can install from a requirements file, and `engines` may name managers that nobody uses.
  const rival = rivalsIn(name, manifests).find(
    (one) => one.name !== "pip" && ["pin", "implied"].includes(one.role),
  );
  if (!rival) return unknown(`no file shows whether ${safeExcerpt(name)} is in use`);
  const broken = manifests.find(({ gap, lists }) => gap?.startsWith("cannot") && lists === ecosystemOf(name));
  if (broken) return unknownFrom(broken);
  const names = `${safeExcerpt(rival.name)}, not ${safeExcerpt(name)}`;
  return fails(`${safeExcerpt(rival.file)} ${wording.says} the package manager is ${names}`, rival.file);
}

/** A service may be hosted elsewhere, as long as something in the project could talk to it. */
function judgeService(name: string, manifests: Manifest[], probing: Probing): Verdict {
  const key = canonicalName(name);
  const composed = manifests.filter(({ lists }) => lists === "services");
  const mayUseAnyDatabase = rivalsOf(key).includes("sqlite") && rivalsIn(key, composed).length === 0;
  const isClient = (library: string) =>
    library.includes(key) ||
    CLIENTS[key]?.test(library) ||
    (mayUseAnyDatabase && ANY_DATABASE_CLIENT.test(library));
  const client = manifests
    .flatMap(({ dependencies }) => dependencies)
    .find((one) => isClient(one.name.toLowerCase()));
  if (client)
    return unknown(
      `no image is ${safeExcerpt(name)}, but ${safeExcerpt(client.file)} has ${safeExcerpt(client.name)}`,
    );
  if (key === "sqlite") return unknown("SQLite needs neither an image nor a package");
  const open = composed.find(({ gap }) => gap);
  return open ? unknownFrom(open) : absentFrom(composed, name, probing);
}

function judgePackage(name: string, manifests: Manifest[], probing: Probing): Verdict {
  const [key, ecosystem] = [canonicalName(name), ecosystemOf(name)];
  const couldList = ({ lists }: Manifest) =>
    ecosystem ? lists === ecosystem : lists && lists !== "services";
  const isSetup = ({ file }: Manifest) =>
    (ecosystem ?? "python") === "python" && /setup\.(?:py|cfg)$/.test(file);
  const open = manifests.find((manifest) => manifest.gap && (couldList(manifest) || isSetup(manifest)));
  if (open) return unknownFrom(open);
  // "Radix UI" is a family of packages, and "Testing Library" too.
  const relative = manifests
    .flatMap(({ dependencies }) => dependencies)
    .find(
      (one) => one.name.startsWith("@") && canonicalName(one.name.slice(1).split("/", 1)[0] ?? "") === key,
    );
  if (relative) return unknown(`${safeExcerpt(relative.file)} has only ${safeExcerpt(relative.name)}`);
  return absentFrom(manifests.filter(couldList), name, probing);
}

/** The verdict on a name that none of the manifests has. */
export function judgeUndeclared(name: string, manifests: Manifest[], probing: Probing): Verdict {
  if (isPackageManager(name)) return judgeManager(name, manifests, probing);
  if (isRuntime(name) || isSystemTool(name))
    return unknown(`no file shows whether ${safeExcerpt(name)} is in use`);
  return (isService(name) ? judgeService : judgePackage)(name, manifests, probing);
}
