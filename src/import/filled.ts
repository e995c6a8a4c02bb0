export function isEmpty(value: unknown): boolean {
  if (value === undefined || value === null || value === "") return true;
  return typeof value === "object" && !(value instanceof Date) && Object.keys(value).length === 0;
}

/** The fields that hold something. Other tools write a missing value as null, "", [] or {}. */
export function filled<Shape extends object>(fields: Shape): Partial<Shape> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value))) as Partial<Shape>;
}
