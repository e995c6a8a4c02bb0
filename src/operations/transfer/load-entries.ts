import type { Erasure, ProjectRecord } from "../../model/bookkeeping.js";
import { StilltrueError } from "../../model/errors.js";
import { endsAfterSpanOfKind } from "../../model/expiry.js";
import type { FullRecord } from "../../model/record.js";
import { type Fields, isFields, tryJson } from "../../util/json.js";
import { parseInput } from "../input/parse.js";
import { endInput, erasureInput, FORMAT_VERSION, memoryInput, projectInput } from "./export-lines.js";

/** Its place in a chain is kept where that can be read, so that the chain can close over it. */
export interface Refused {
  type: "error";
  error: StilltrueError;
  id?: unknown;
  supersededBy?: unknown;
}

type Content =
  | { type: "memory"; memory: FullRecord }
  | { type: "project"; project: ProjectRecord }
  | { type: "erasure"; erasure: Erasure }
  | Refused;

/** One line of an export, or a fault of the file that was noticed there. */
export type ExportEntry = Content & { line: number; length: number };

export type ExportLines = Iterable<string> | AsyncIterable<string>;

const invalid = (message: string) => new StilltrueError("invalid", message);

export function asRefused(error: unknown, record?: Pick<Refused, "id" | "supersededBy">): Refused {
  if (!(error instanceof StilltrueError)) throw error;
  return { type: "error", error, id: record?.id, supersededBy: record?.supersededBy };
}

function checkVersion(version: unknown): void {
  if (version === FORMAT_VERSION) return;
  if (typeof version === "number" && version > FORMAT_VERSION) {
    throw new StilltrueError(
      "newer-export",
      `This export has format ${version}, and this stilltrue reads format ${FORMAT_VERSION}. Update stilltrue.`,
    );
  }
  throw invalid(
    `An export must start with the line {"stilltrue":${FORMAT_VERSION}}, and have one JSON object on each line. This file does not.`,
  );
}

function fullRecordOf(fields: unknown): FullRecord {
  const { events, links, importedFrom, confirmedAt, ...rest } = parseInput(memoryInput, fields);
  const times = { ...rest, confirmedAt: confirmedAt ?? rest.createdAt };
  const isUnapproved = rest.proposal !== null && rest.state !== "live" && !rest.vouched;
  const record = {
    ...times,
    // As with an edit in SQL, to name a successor is to retire it.
    state: rest.supersededBy === null ? rest.state : "superseded",
    undated: confirmedAt === null,
    // The first release wrote none of these.
    daysUsed: rest.daysUsed ?? Number(rest.lastUsedAt !== null),
    endsByKind: rest.endsByKind ?? endsAfterSpanOfKind(times),
    author: rest.state === "live" ? null : (rest.author ?? (isUnapproved ? rest.scope : null)),
  };
  return { record, events, links, ties: importedFrom };
}

function contentOf(value: Fields | undefined): Content | { type: "end"; count: number } {
  try {
    if (!value) throw invalid("It is not a JSON object. Each line of an export must be one whole object.");
    const { type, ...fields } = value;
    if (type === "memory") return { type, memory: fullRecordOf(fields) };
    if (type === "project") return { type, project: parseInput(projectInput, fields) };
    if (type === "erasure") return { type, erasure: parseInput(erasureInput, fields) };
    if (type === "end") return { type, ...parseInput(endInput, fields) };
    throw invalid("type must be one of: memory, project, erasure, end.");
  } catch (error) {
    return asRefused(error, value);
  }
}

/** Reads one export, or several that were joined. Throws if the first line is not that of a format it knows. */
export async function* readExportLines(lines: ExportLines): AsyncGenerator<ExportEntry> {
  let line = 0;
  /** Of the records since the last first line. Undefined outside an export. */
  let count: number | undefined;
  let hasBegun = false;
  const incomplete = (message: string): ExportEntry => {
    return { type: "error", error: new StilltrueError("incomplete", message), line, length: 0 };
  };
  const cutOff = () => incomplete("The export is cut off here: its last line is missing. Export it again.");

  for await (const given of lines) {
    line++;
    if (typeof given !== "string") throw invalid("Each line must be a string.");
    const text = given.trim();
    if (!text) continue;
    const parsed = tryJson(text);
    const value = isFields(parsed) ? parsed : undefined;
    if (!hasBegun || (value && "stilltrue" in value)) {
      checkVersion(value?.stilltrue);
      if (count !== undefined) yield cutOff();
      [count, hasBegun] = [0, true];
      continue;
    }
    const content = contentOf(value);
    if (content.type !== "end") {
      if (count !== undefined) count++;
      yield { ...content, line, length: text.length };
      continue;
    }
    if (count !== undefined && count < content.count)
      yield incomplete(
        `The export had ${content.count} lines of data, and only ${count} of them are in this file.`,
      );
    count = undefined;
  }
  if (!hasBegun) checkVersion(undefined);
  if (count !== undefined) yield cutOff();
}
