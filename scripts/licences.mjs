import { readdirSync, readFileSync } from "node:fs";

const packageOf = (input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? [];

function licenceOf(folder) {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const file = readdirSync(folder).find((one) => /^licen[sc]e/i.test(one));
  return `Includes ${name} ${version}.\n\n${readFileSync(`${folder}/${file}`, "utf8")}`;
}

/** The licence of each package in a bundle. esbuild's own list also has those that another package brought in. */
export function licencesOf({ inputs }) {
  return [...new Set(Object.keys(inputs).flatMap(packageOf))].map(licenceOf).join("\n\n");
}
