import { hear, wasHeard } from "./hearing.js";

/** Says whether the user typed these words. The store decides whether they support a fact. */
export type Attestor = (quote: string) => boolean | Promise<boolean>;

/**
 * Attests quotes from the user's own messages, but not from what they pasted, quoted or asked.
 *
 * @example
 * const agent = store.with({ actor: "agent", attest: attestFrom(["We use pnpm now."]) });
 */
export function attestFrom(messages: readonly string[]): Attestor {
  const asIs = (text: string) => text;
  return (quote) =>
    wasHeard(
      quote,
      messages.flatMap((message) => hear(message, asIs)),
      asIs,
    );
}
