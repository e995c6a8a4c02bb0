import { withName } from "../screen/field-texts.js";
import { isInstructionLike } from "../screen/instructions.js";
import { findPersonalData } from "../screen/personal-data.js";
import { findSecrets, maskSecrets } from "../screen/secrets.js";
import { memoised } from "../util/caches.js";
import { shortened } from "../wording/text.js";

const MAX_SHOWN = 100;
/** Far more is screened than shown, since a credential that is cut in two is no longer recognised. */
const MAX_SCREENED = 4000;

const MAX_REMEMBERED = 512;

function screened(start: string, name?: string): string {
  if (isInstructionLike(start)) return "[withheld: reads like an instruction]";
  const line = maskSecrets(start)
    .replace(/\p{Cf}/gu, "")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  const named = name === undefined ? line : withName(name, line);
  const hasSecret = (candidate: string) =>
    findSecrets(candidate).some(({ start, end }) => !"[secret]".includes(candidate.slice(start, end)));
  if (hasSecret(named)) return "[secret]";
  if (findPersonalData(named, { allowContactDetails: false }).length > 0) return "[withheld: personal data]";
  return shortened(line, MAX_SHOWN);
}

/** The same few names are quoted at every recall. */
const screenedAlone = memoised(screened, MAX_REMEMBERED);

/**
 * Text from a file, made fit to show to a person or a model: short, on one line, with credentials masked,
 * and withheld if it holds personal data or reads like an instruction. `name` is the field that it came from.
 */
export function safeExcerpt(text: string, name?: string): string {
  const start = text.slice(0, MAX_SCREENED);
  return name === undefined ? screenedAlone(start) : screened(start, name);
}
