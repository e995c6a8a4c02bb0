import { probe } from "../../src/checks/probe.js";
import { treeAt } from "../../src/checks/working-tree.js";
import type { FileCheck } from "../../src/model/check.js";
import { Sandbox } from "../support/sandbox.js";

export type Tree = Record<string, string>;

/** A real folder with these files in it. */
export function projectWith(tree: Tree) {
  const sandbox = new Sandbox();
  sandbox.write(tree);
  const files = treeAt(sandbox.project);
  return { sandbox, files, check: (check: FileCheck, hint?: string) => probe(check, files, hint) };
}

/** `"react@19"` as a check. */
export function uses(claim: string): FileCheck {
  const [name = "", version] = claim.split(/(?<=.)@/);
  return { type: "dependency", name, version };
}

export function asOnWindows(tree: Tree): Tree {
  return Object.fromEntries(
    Object.entries(tree).map(([path, text]) => [path, `\uFEFF${text.replaceAll("\n", "\r\n")}`]),
  );
}

export const json = JSON.stringify;
