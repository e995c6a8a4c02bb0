const PIECE = /[A-Za-z]{1,5}|[^ ]/gu;

/**
 * Errs on the high side of common tokenizers, so that a block fits whichever model reads it.
 * Digits and marks cost one each, and other scripts one for every two bytes.
 */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (const [piece] of text.matchAll(PIECE)) tokens += piece < "\x80" ? 1 : Buffer.byteLength(piece) / 2;
  return Math.ceil(Math.max(tokens, text.length / 3.5));
}
