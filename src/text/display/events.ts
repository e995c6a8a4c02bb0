/** Any other event is shown by its type. */
const WORDS = new Map([
  ["held", "stored as pending"],
  ["outdated", "stored, but already out of date"],
  ["ended", "expired with its session"],
  ["requested", "a change was requested"],
  ["dismissed", "left as it is"],
  ["signalled", "sent for a recheck"],
  ["check-failed", "a check failed"],
  ["check-cleared", "a check holds again"],
  ["evidence-changed", "the cited lines changed"],
  ["undone", "decision undone"],
]);

export const eventInWords = (type: string) => WORDS.get(type) ?? type;
