import * as z from "zod";
import { knownTo } from "./backups/folders.js";
import { describeBackups } from "./backups/listing.js";
import * as field from "./input/fields.js";
import { defineOperation } from "./operation.js";

export const listBackups = defineOperation({
  input: z.strictObject({ folder: field.text(4096).optional() }),
  access: "person",
  async run({ folder }, { storage }) {
    const { location } = storage;
    return describeBackups({ location, folder, known: await storage.read((db) => knownTo(db, location)) });
  },
});
