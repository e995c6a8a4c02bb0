/** A message that the user typed, in the one shape that the readers give and `capture` works on. */
export interface UserMessage {
  role: "user";
  content: string;
  /** When it was said: a `Date`, ISO 8601 text, or seconds or milliseconds since 1970. */
  timestamp?: string | number | Date | undefined;
  /** Its line number in the transcript. */
  line?: number | undefined;
  /** Its coding agent does not record whether a person or a program sent it. It attests nothing, and what `learn` takes from it is pending. */
  unattested?: true;
}
