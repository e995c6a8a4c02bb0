import { DateTime, FixedOffsetZone } from "luxon";
import { PythonObject, readPickle } from "./pickle.js";

function entryOf(dictionary: unknown, key: string): unknown {
  return (dictionary as Map<string, unknown>).get(key);
}

/** Python packs the fields of a date, and of its time, into bytes. */
function dateOf([packed, zone]: unknown[]): string | null {
  const bytes = packed as Buffer;
  const [month, day, hour, minute, second] = bytes.subarray(2);
  const [days = 0, seconds = 0] = zone
    ? (((zone as PythonObject).args[0] as PythonObject).args as number[])
    : [];
  const time = DateTime.fromObject(
    { year: bytes.readUInt16BE(), month, day, hour, minute, second },
    { zone: FixedOffsetZone.instance(days * 1440 + seconds / 60) },
  );
  if (hour === undefined) return time.toISODate();
  const micros = bytes.readUIntBE(7, 3);
  const fraction = micros > 0 ? `.${String(micros).padStart(6, "0")}` : "";
  return time.toFormat("yyyy-MM-dd'T'HH:mm:ss") + fraction + (zone ? time.toFormat("ZZ") : "");
}

/** qdrant-client 1.19 and older pickle these as they were given. Later versions store this text. */
function textOf({ type: [, name], args, state }: PythonObject): unknown {
  if (name === "date" || name === "datetime") return dateOf(args);
  if (name === "Decimal" && typeof args[0] === "string") return args[0];
  if (name !== "UUID") throw new TypeError("Not plain data");
  const digits = (entryOf(state, "int") as bigint).toString(16).padStart(32, "0");
  return digits.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** A pickle may name one value many times, or within itself, so its size does not bound that of its data. */
const MOST_CHARACTERS = 10_000_000;

function toJson(root: unknown): unknown {
  let left = MOST_CHARACTERS;
  const convert = (value: unknown): unknown => {
    left -= 10 + (typeof value === "string" ? value.length : 0);
    if (left < 0 || value instanceof Buffer) throw new TypeError("Not plain data");
    if (value instanceof PythonObject) return textOf(value);
    if (value instanceof Map) return Object.fromEntries([...value].map(convert) as [string, unknown][]);
    if (Array.isArray(value)) return value.map(convert);
    // A number would round it, and such integers are ids.
    return typeof value === "bigint" ? String(value) : value;
  };
  return convert(root);
}

/** The payload of a Qdrant `PointStruct`. It throws if the point is damaged or is not plain data. */
export function payloadOfPoint(pickle: Buffer): unknown {
  const fields = entryOf((readPickle(pickle) as PythonObject).state, "__dict__");
  return toJson(entryOf(fields, "payload"));
}
