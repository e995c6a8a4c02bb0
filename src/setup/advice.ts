import { existsSync, realpathSync } from "node:fs";
import type { Notice } from "../model/memory.js";
import { isOnPath } from "./hosts.js";
import type { SetupRequest } from "./plan.js";
import type { Receipts } from "./receipts.js";

/** What would keep the registered server from working as the person expects. */
export function adviceFor({ hosts, project, program, capture }: SetupRequest, receipts: Receipts): Notice[] {
  const notices: Notice[] = [];
  const advise = (code: string, message: string) => notices.push({ code, message });
  const has = (wanted: string) => hosts.some(({ name }) => name === wanted);
  if (capture && !has("claude")) advise("no-hooks", "--capture has no effect: only Claude Code gets hooks.");
  if (project === undefined) {
    if (has("vscode")) {
      advise(
        "needs-folder",
        "Where VS Code says that it cannot resolve workspaceFolder, run there: stilltrue setup vscode --this-project",
      );
    }
    return notices;
  }
  if (!isOnPath(program.command))
    advise(
      "not-on-path",
      "These files start stilltrue from the PATH, and it is not on yours. Install it globally.",
    );
  if (hosts.some(({ user: { hooks } }) => hooks && existsSync(hooks) && receipts.of(realpathSync(hooks))))
    advise("hooks-twice", "Your own settings have the hooks too, so both will run in this project.");
  return notices;
}
