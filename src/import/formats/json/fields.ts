import * as z from "zod";
import type { Fields } from "../../../util/json.js";
import { CellFault } from "../table/cells.js";
import { timeOf } from "../table/times.js";

/** The JavaScript clients of these tools spell in camel case what their servers spell in snake case. */
export function inSnakeCase(fields: Fields): Fields {
  const respell = (name: string) => name.replace(/(?<=[a-z])[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [respell(name), value]));
}

export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? undefined);

export const bag = z.record(z.string(), z.unknown()).optional();

/** All of these tools keep their times in UTC, also where they write no offset. */
export const time = z
  .union([z.string(), z.number()], "must be a time")
  .transform((value, context) => {
    try {
      return value === "" ? undefined : timeOf(value, undefined);
    } catch (error) {
      if (!(error instanceof CellFault)) throw error;
      context.addIssue({ code: "custom", message: "must be a time such as 2026-05-08T09:30:00Z" });
      return z.NEVER;
    }
  })
  .optional();

export type Time = z.output<typeof time>;

/** A time that cannot be read is before and after nothing. */
export const instantOf = (when: Time): number => new Date(when ?? Number.NaN).getTime();
