// Written by "npm run reference".
"use strict";

// scripts/plugins/start.ts
var import_consumers = require("node:stream/consumers");
var import_node_url = require("node:url");

// src/agents/plugin/find-program.ts
var import_node_fs = require("node:fs");
var import_node_path = require("node:path");
var HOW_TO_INSTALL = 'Run "npm install -g GIT_URL" with the URL of its repository, or "npm link" in a clone.';
function scriptAt(place, mcpName) {
  try {
    const script = (0, import_node_fs.realpathSync)(place);
    const top = (0, import_node_path.join)(script, "../../..");
    const manifest = JSON.parse((0, import_node_fs.readFileSync)((0, import_node_path.join)(top, "package.json"), "utf8"));
    return manifest.mcpName === mcpName && (0, import_node_path.join)(top, manifest.bin.stilltrue) === script ? script : void 0;
  } catch {
    return void 0;
  }
}
function findProgram(mcpName) {
  const folders = (process.env.PATH ?? "").split(import_node_path.delimiter).filter((folder) => (0, import_node_path.isAbsolute)(folder) && !/node_modules[\\/]\.bin[\\/]?$/.test(folder));
  const name = process.platform === "win32" ? "node_modules/stilltrue/dist/cli/main.js" : "stilltrue";
  for (const folder of [...folders, (0, import_node_path.dirname)(process.execPath)]) {
    const script = scriptAt((0, import_node_path.join)(folder, name), mcpName);
    if (script) return script;
  }
  return void 0;
}

// scripts/plugins/start.ts
var MISSING = `stilltrue is not installed, or is older than its plugin, so the agent has no memory. ${HOW_TO_INSTALL}`;
async function start() {
  const script = findProgram("invalid.set-before-publishing/stilltrue");
  if (script) {
    process.argv[1] = script;
    process.execArgv = [];
    await import((0, import_node_url.pathToFileURL)(script).href);
  } else if (process.argv[2] === "hook") {
    const event = Object(await (0, import_consumers.json)(process.stdin).catch(() => void 0));
    if (event.hook_event_name === "SessionStart")
      process.stdout.write(`${JSON.stringify({ systemMessage: MISSING })}
`);
  } else {
    process.stderr.write(`${MISSING}
`);
    process.exitCode = 1;
  }
}
void start();
