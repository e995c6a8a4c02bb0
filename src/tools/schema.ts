import * as z from "zod";

/** Limits that a model never comes near are left out, since every conversation pays for each byte. */
export function leanSchema(schema: z.ZodObject): Record<string, unknown> {
  const { $schema: _dialect, ...lean } = z.toJSONSchema(schema, {
    io: "input",
    override({ jsonSchema }) {
      for (const keyword of ["minLength", "maxLength", "maxItems", "additionalProperties"])
        delete jsonSchema[keyword];
    },
  });
  return lean;
}
