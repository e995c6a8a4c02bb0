/** A pattern that matches exactly this text. */
export function literal(text: string): string {
  return text.replace(/[^\w/]/g, "\\$&");
}
