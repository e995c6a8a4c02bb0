import { randomInt } from "node:crypto";
import type { Reader } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";

// Crockford's alphabet has no look-alike letters. A leading letter keeps an id from being read as a number.
const LETTERS = "abcdefghjkmnpqrstvwxyz";
const SYMBOLS = `0123456789${LETTERS}`;
const LENGTH = 10;

export function* unusedId(db: Reader): Work<string> {
  for (;;) {
    let id = LETTERS.charAt(randomInt(LETTERS.length));
    while (id.length < LENGTH) id += SYMBOLS.charAt(randomInt(SYMBOLS.length));
    if (!(yield* db.has(id))) return id;
  }
}
