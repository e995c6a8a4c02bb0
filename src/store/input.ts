import { resolve } from "node:path";
import * as field from "../operations/input/fields.js";
import { settingsInput } from "../operations/input/settings.js";
import { isDatabaseUrl } from "../storage/database-url.js";
import { defaultStorePath } from "./locations.js";

export const lastingDb = field
  .text(4096)
  .refine((db) => db !== ":memory:", "must be a file's path or a postgres:// URL");

/** For work on a whole store that needs no handle. */
export const storeInput = settingsInput.pick({ lockTimeout: true }).extend({
  db: lastingDb.transform((db) => (isDatabaseUrl(db) ? db : resolve(db))).prefault(defaultStorePath),
});
