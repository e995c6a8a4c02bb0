import { createHash, randomBytes } from "node:crypto";

/** The screen knows this prefix, so a token cannot be remembered by mistake. */
const PREFIX = "stilltrue_";

export const newSecret = () => PREFIX + randomBytes(32).toString("hex");

/** 256 random bits cannot be guessed, so they need no salt and no slow hash. */
export const hashOf = (secret: string) => createHash("sha256").update(secret).digest("hex");
