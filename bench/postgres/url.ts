export function inSchema(url: string, schema: string): string {
  const place = new URL(url);
  place.searchParams.set("schema", schema);
  return place.href;
}
