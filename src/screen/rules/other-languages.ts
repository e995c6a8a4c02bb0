import { anyOf, pattern, VALUE } from "../patterns.js";
import type { RuleSet } from "../scan.js";
import { isEvidentPassword, isStatedPassword } from "../values.js";

const SPACED_NOUN = anyOf("passwort kennwort mot~de~passe contraseña senha wachtwoord hasło пароль");
const SPACED_VERB = anyOf("ist lautet est es é è is to это — -");
const UNSPACED_NOUN = anyOf("密码 密碼 口令 パスワード 暗証番号 비밀번호 비번 암호");
const UNSPACED_VERB = anyOf("就?是 [为為] (?:修?改|设置?|設定?)[为為成] は を [는은] [:=]");

export const otherLanguageRules: RuleSet = {
  gate: pattern("i")`${SPACED_NOUN}|${UNSPACED_NOUN}|password è`,
  rules: [
    {
      label: "a password",
      pattern: pattern(
        "dgi",
      )`(?:${SPACED_NOUN}|password(?= è))(?<owner>(?: [^\s,;:=]{1,40}(?<![.!?])){1,4}?)??
        (?: ${SPACED_VERB}:? | ?[:=] ?)${VALUE}`,
      // The ordinary words of these languages are mostly unknown here, so a plain word needs the plainest sentence.
      accepts: (candidate) =>
        candidate.groups.owner ? isEvidentPassword(candidate) : isStatedPassword(candidate),
    },
    {
      label: "a password",
      pattern: pattern("dg")`${UNSPACED_NOUN} ?${UNSPACED_VERB}[:、]? ?[「『]?(?<value>[!-+\--~]+(?<![.;]))`,
      accepts: (candidate) =>
        !/^ ?(?:に(?:保|あ|入)|で[^す]|から|[里中]|에)/.test(candidate.after) && isStatedPassword(candidate),
    },
    {
      label: "a password",
      pattern: pattern("dgi")`(?:${UNSPACED_NOUN} ?|пароль )(?<value>[a-z\d][!-+\--~]{4,}[a-z\d!])`,
      accepts: isEvidentPassword,
    },
  ],
};
