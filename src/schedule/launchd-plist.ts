import type { Job } from "./job.js";

const escaped = (text: string) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const unescaped = (text: string) =>
  text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
const string = (text: string) => `<string>${escaped(text)}</string>`;

/** launchd.plist(5). The umask, in decimal, keeps the log private. */
export function propertyList({ name, at, command, env, logFile }: Job): string {
  const [hour, minute] = at.split(":").map(Number);
  const variables = Object.entries(env).map(([key, value]) => `<key>${key}</key>${string(value)}`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(name)}
  <key>ProgramArguments</key>
  <array>
    ${command.map(string).join("\n    ")}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    ${variables.join("\n    ")}
  </dict>
  <key>StartCalendarInterval</key>
  <dict>
    <key>Hour</key><integer>${hour}</integer>
    <key>Minute</key><integer>${minute}</integer>
  </dict>
  <key>ProcessType</key><string>Background</string>
  <key>Umask</key><integer>${0o077}</integer>
  <key>StandardOutPath</key>${string(logFile)}
  <key>StandardErrorPath</key>${string(logFile)}
</dict>
</plist>
`;
}

export function wordsInPropertyList(list: string): string[] {
  const array = /<key>ProgramArguments<\/key>(.*?)<\/array>/s.exec(list)?.[1] ?? "";
  return [...array.matchAll(/<string>([^<]*)/g)].map(([, word = ""]) => unescaped(word));
}
