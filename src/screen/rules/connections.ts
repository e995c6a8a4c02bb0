import { anyOf, pattern, VALUE } from "../patterns.js";
import type { Candidate, RuleSet } from "../scan.js";
import { isKeyValue, isPasswordValue, isStandIn } from "../values.js";

const LOCAL_HOST = /^@(?:localhost|127\.0\.0\.1|\[::1\]|[a-z]+)(?![\w.-])/;

/** `postgres:postgres@localhost` is a container's published default, and guards nothing. */
function isUrlPassword({ value, after, groups }: Candidate): boolean {
  const isLocalDefault = value === groups.user && LOCAL_HOST.test(after);
  return !isLocalDefault && value !== "x-oauth-basic" && isPasswordValue({ value });
}

function isBasicCredential({ value }: Candidate): boolean {
  const password = /^[ -9;-~]*:([ -~]+)$/.exec(Buffer.from(value, "base64").toString("latin1"))?.[1];
  return password !== undefined && !isStandIn(password);
}

const SIGNED_PARAMETER = anyOf("sig signature x-amz-signature x-goog-signature key auth code");

export const urlRules: RuleSet = {
  gate: /:\/|[?&]\w|@tcp\(/,
  rules: [
    {
      label: "a password in a URL",
      pattern:
        /:\/\/(?<user>[^\s:/?#"'<>[]{0,128}):(?!\d{1,5}[/?#,])(?<value>[^\s/"`]{1,256})(?=@[\w[$<{])/dg,
      accepts: isUrlPassword,
    },
    {
      label: "a password in a connection string",
      pattern: /\b(?<user>\w{1,64}):(?<value>[^\s:]{1,128})(?=@tcp\()/dg,
      accepts: isPasswordValue,
    },
    {
      label: "a token in a URL",
      pattern: /https?:\/\/(?<value>[\w-]{32,256})(?::|:x-oauth-basic)?@(?![\w.]{0,40}sentry\.)/dg,
      accepts: isKeyValue,
    },
    {
      label: "a signature or key in a URL",
      pattern: pattern("dgi")`[?&]${SIGNED_PARAMETER}=(?<value>[\w%+/=~-]{20,})`,
      accepts: isKeyValue,
    },
  ],
};

export const headerRules: RuleSet = {
  gate: /bearer|basic|authorization|cookie/i,
  rules: [
    {
      label: "a bearer token",
      pattern: pattern("dgi")`(?:\bbearer|authorization["']?[:=] {0,3}["']?(?:token|bot|api-?key|ssws)?) {0,3}
        (?<![a-z])(?<value>[\w+/~=-]{8,}(?:\.[\w+/~=-]+)*)`,
      accepts: isKeyValue,
    },
    {
      label: "a Basic authorization header",
      pattern: /\bbasic {1,3}(?<value>[a-z\d+/]{8,}={0,2})/dgi,
      accepts: isBasicCredential,
    },
    {
      label: "a session cookie",
      pattern: /cookie:[^\n]{0,200}?(?:sess(?:ion)?(?:_?id)?|sid)=(?<value>[\w%.+/=-]{16,})/dgi,
      accepts: isKeyValue,
    },
  ],
};

const ARGUMENTS = String.raw`\b(?:[^\n|;]|(?<=\\)\n){0,200}?\s`;
const LOGIN = anyOf("sshpass (?:docker|podman|az|oc|helm~registry)~login mongo(?:sh|dump|restore)?");

/** What comes before the password on each tool's command line. `-p` is a port or a path to most others. */
const PASSWORD_OPTIONS = [
  String.raw`\bcurl${ARGUMENTS}(?:-[a-zA-Z]{0,4}u ?|--(?:proxy-)?user[ =])["']?[^\s:"']{0,64}:`,
  String.raw`\b(?:mysql|mariadb)(?:dump|admin)?${ARGUMENTS}-p`,
  String.raw`\b${LOGIN}${ARGUMENTS}-p ?`,
  String.raw`\bredis-cli${ARGUMENTS}-a `,
  String.raw`\bsqlcmd${ARGUMENTS}-P ?`,
  "-pass(?:in|out)? pass:",
  String.raw`(?<![\w-])(?:--(?:[a-z]{1,12}-){0,2}pass(?:word|wd|phrase)(?<!--(?:no|ask)-\w+)|(?:--)?requirepass|-storepass) `,
  String.raw`\b(?:IDENTIFIED (?:WITH \w{1,30} )?BY|identified by(?= ')|PASSWORD) (?=')`,
];

export const commandRules: RuleSet = {
  gate: /\s-|--|requirepass|identified |password '/i,
  rules: [
    {
      label: "a password in a command",
      pattern: pattern("dg")`(?:${PASSWORD_OPTIONS.join("|")})(?![\x60-])${VALUE}`,
      accepts: (candidate) => isPasswordValue(candidate) && !/^ (?:the|to|is|a) /.test(candidate.after),
    },
    {
      label: "a token in a command",
      pattern: pattern("dg")`--(?:[a-z]{1,12}-){0,2}(?:token|secret|api-?key|access-key) ${VALUE}`,
      accepts: isKeyValue,
    },
  ],
};
