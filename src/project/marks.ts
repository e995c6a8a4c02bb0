import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Repository } from "../git/repository.js";
import { git } from "../git/run.js";
import type { ProjectMarks } from "../model/project.js";

const NETWORK_ADDRESS =
  /^(?:[a-z+]+:\/\/(?:.*@)?([^/:]+)(?::\d*)?\/|(?:[^/]*@)?([^/:]{2,}):(?!\/\/))\/*([^?#]+)/i;

/** One spelling for the SSH and HTTPS addresses of a repository, with no credentials. */
export function plainRemote(url: string, tree: string): string {
  const [, urlHost, scpHost, path] = NETWORK_ADDRESS.exec(url) ?? [];
  const plain = path
    ? `${urlHost ?? scpHost}/${path}`.toLowerCase()
    : resolve(tree, url.replace(/^file:\/\//, ""));
  return plain.replace(/(?:\/?\.git)?\/*$/, "");
}

function remoteOf({ tree }: Repository): string | null {
  const remotes = git(tree, "config", "--local", "--get-regexp", String.raw`^remote\..*\.url$`) ?? "";
  const [, url] = /^remote\.origin\.url (.+)/m.exec(remotes) ?? /^\S+ (.+)/.exec(remotes) ?? [];
  return url ? plainRemote(url, tree) : null;
}

/** An inode number is soon given out again, so it identifies a folder only together with its birth time. */
function identityOnDisk(folder: string): string | null {
  const { ino, birthtimeNs } = statSync(folder, { bigint: true });
  return birthtimeNs > 0n ? `${ino}:${birthtimeNs}` : null;
}

/** Walks the whole history, so it is asked for only when the quicker marks do not settle the matter. */
export function firstCommitOf({ tree }: Repository): string | null {
  return git(tree, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")?.trim() || null;
}

export function quickMarksOf(repository: Repository): Omit<ProjectMarks, "firstCommit"> {
  return {
    root: repository.mainTree,
    gitFolder: identityOnDisk(repository.commonFolder),
    remote: remoteOf(repository),
  };
}
