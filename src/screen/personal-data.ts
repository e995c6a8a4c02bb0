import { emailRules, phoneRules } from "./rules/contact-details.js";
import { personalNumberRules } from "./rules/personal-numbers.js";
import { type Finding, scan } from "./scan.js";

const ALWAYS = [personalNumberRules];
const WITH_CONTACT_DETAILS = [personalNumberRules, emailRules, phoneRules];

/** Card, bank and national id numbers, and unless allowed, personal e-mail addresses and phone numbers. */
export function findPersonalData(
  text: string,
  { allowContactDetails }: { allowContactDetails: boolean },
): Finding[] {
  return scan(text, allowContactDetails ? ALWAYS : WITH_CONTACT_DETAILS);
}
