import { existsSync, lstatSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { memoised } from "../util/collections.js";
import { attempt, hasCode } from "../util/errors.js";
import { relativeTo } from "../util/files.js";
import type { Repository } from "../util/git.js";
import { findRepository, git } from "../util/git.js";
import { COMPOSE_FILE, type Files, type Unread } from "./files.js";
import { indexFor } from "./git-index.js";
import type { Mark } from "./marks.js";
import { hasItsStamp, isAsMarked, mark } from "./marks.js";
import { locate, MISSING, readRealFile } from "./reading.js";
import { looksGenerated, walk } from "./walk.js";

/** Up to this many files, each is looked at on every use. A larger list is reused briefly, unless a change is seen. */
const SMALL_TREE_FILES = 200;
const LARGE_TREE_REUSE_MS = 2000;
/** Where git does not list the files. A search of a list that was cut short refutes nothing. */
const MAX_WALKED = 20_000;

const partial = new WeakSet<readonly string[]>();

/** Whether files may be lacking from a list, so that nothing follows from not finding a thing in it. */
export function isPartial(paths: readonly string[]): boolean {
  return partial.has(paths);
}

interface Listing {
  paths: readonly string[];
  /** The same paths, if it was git that listed them. */
  notIgnored?: ReadonlySet<string>;
  fileMarks: Mark[];
  marksByPath: ReadonlyMap<string, Mark | undefined>;
  /** Of git's index, which every commit and checkout rewrites. */
  indexMark: Mark | undefined;
  /** Of all that can change which files there are. Not kept for a large tree. */
  layoutMarks?: Mark[];
  takenAt: number;
}

function lsFiles(root: string, ...options: string[]): string[] | undefined {
  return git(root, "ls-files", "-z", "--exclude-standard", ...options)
    ?.split("\0")
    .filter(Boolean);
}

/** Git names a submodule as one entry, and an unrelated repository inside with a slash at its end. */
function listedByGit(root: string, top = root): string[] {
  const paths = [...new Set(lsFiles(root, "--cached", "--others"))].filter((path) => !path.endsWith("/"));
  if (!existsSync(join(top, ".gitmodules"))) return paths;
  return paths.flatMap((path) =>
    existsSync(join(root, path, ".git")) && mark(join(root, path), false).kind === "folder"
      ? listedByGit(join(root, path)).map((inner) => `${path}/${inner}`)
      : path,
  );
}

/** Folders are marked before they are listed, so that a file made in between shows at the next look. */
function survey(
  root: string,
  repository: Repository | undefined,
): { found: string[]; complete: boolean; byGit?: true; layoutMarks?: Mark[] } {
  const layoutMarks = repository
    ? [mark(join(repository.ownFolder, "index")), mark(join(repository.commonFolder, "info/exclude"))]
    : [];
  const entering = (folder: string) => layoutMarks.push(mark(folder));
  const ignored = repository && lsFiles(root, "--others", "--ignored", "--directory");
  if (ignored) {
    const skipped = new Set(ignored);
    // Git also names a folder that merely holds nothing but ignored files, and then lists those too.
    for (const path of ignored) skipped.delete(path.slice(0, path.lastIndexOf("/", path.length - 2) + 1));
    const skips = (folder: string) => skipped.has(`${folder}/`);
    const watched = walk(root, { maxEntries: SMALL_TREE_FILES * 25, skips, entering }).complete;
    const found = listedByGit(root, repository.tree);
    if (found.length > 0)
      return { found, complete: true, byGit: true, layoutMarks: watched ? layoutMarks : undefined };
  }
  const { files, complete } = walk(root, { maxEntries: MAX_WALKED, skips: looksGenerated, entering });
  const isSparse = repository && indexFor(join(repository.tree, ".git"))?.index.isBlind;
  return { found: files, complete: complete && !isSparse, layoutMarks: complete ? layoutMarks : undefined };
}

/** Whether a file that git names, and that was not found on the disk, is there for all that. Undefined if none can tell. */
function isFileUnseen(path: string): boolean | undefined {
  try {
    lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (!hasCode(error, /^ENOTDIR$/)) return undefined;
  }
  const tracking = indexFor(path);
  return tracking?.index.kindOf(tracking.name) === "file";
}

function isCurrent({ paths, fileMarks, layoutMarks, indexMark, takenAt }: Listing): boolean {
  if (paths.length > SMALL_TREE_FILES)
    return performance.now() - takenAt < LARGE_TREE_REUSE_MS && (!indexMark || hasItsStamp(indexMark));
  return layoutMarks?.every(isAsMarked) === true && fileMarks.every(isAsMarked);
}

/** The files under a root. It has the same `paths` array as the last listing if none of them has changed. */
function listingOf(root: string, last?: Listing): Listing {
  if (last && isCurrent(last)) return last;
  const realRoot = attempt(() => realpathSync.native(root)) ?? root;
  const repository = attempt(() => findRepository(realRoot));
  const indexMark = repository && mark(join(repository.ownFolder, "index"), false);
  const { found, byGit, layoutMarks, ...surveyed } = survey(root, repository);
  const marks = found.sort().map((path) => mark(join(root, path), found.length <= SMALL_TREE_FILES));
  const areFiles = found.map((path, index) =>
    marks[index]?.kind === "absent" ? isFileUnseen(join(realRoot, path)) : marks[index]?.kind === "file",
  );
  const paths = found.filter((_, index) => areFiles[index]);
  const complete = surveyed.complete && !areFiles.includes(undefined);
  // What is read from the index changes with the index.
  if (found.some((_, index) => areFiles[index] && marks[index]?.kind === "absent"))
    marks.push(mark(join(repository?.ownFolder ?? realRoot, "index")));
  // Compose takes versions from a file that is seldom listed.
  for (const path of paths) if (COMPOSE_FILE.test(path)) marks.push(mark(join(root, path, "../.env")));
  if (!complete) partial.add(paths);
  const same =
    last?.paths.length === paths.length &&
    isPartial(last.paths) === !complete &&
    last.paths.every((path, index) => path === paths[index]) &&
    last.fileMarks.every(isAsMarked);
  return {
    paths: same ? last.paths : paths,
    notIgnored: byGit && new Set(paths),
    fileMarks: marks,
    marksByPath: new Map(found.map((path, index) => [path, marks[index]])),
    indexMark,
    layoutMarks,
    takenAt: performance.now(),
  };
}

const MAX_TREES = 16;

/** Files that hold credentials by convention, for where git has not been told to ignore them. */
const OF_CREDENTIALS =
  /(?:^|\/)(?:\.env(?:rc)?(?:\.(?!example|sample|template|dist)[^/]+)?|\.(?:npmrc|pypirc|netrc|pgpass|git-credentials|dev\.vars)|\.?(?:secrets?|credentials)(?:\.(?:json|ya?ml|toml|ini))?|id_(?:rsa|ecdsa|ed25519))$|\.(?:env|pem|key|tfvars|tfstate)$|(?:^|\/)\.(?:git|ssh|aws|kube|gnupg)\//i;

const treeOf = memoised((root: string): Files => {
  let listing: Listing | undefined;
  const currentListing = () => {
    listing = listingOf(root, listing);
    return listing;
  };
  const inIndex = (path: string) =>
    indexFor(resolve(realpathSync.native(root), relativeTo(root, resolve(root, path))));

  /** By where its links lead, so that a link gives no way around it. */
  function isPrivate(real: string): boolean {
    const tracking = indexFor(real);
    if (tracking?.index.tracks(tracking.name)) return false;
    const path = relativeTo(realpathSync.native(root), real);
    if (OF_CREDENTIALS.test(path)) return true;
    return tracking !== undefined && currentListing().notIgnored?.has(path) === false;
  }

  function read(path: string): string | Unread {
    // A large tree's listing is reused for a while, but not once a file is seen to have changed.
    const listed = listing?.marksByPath.get(path);
    if (listing && listed && !hasItsStamp(listed)) listing.takenAt = Number.NEGATIVE_INFINITY;
    const real = locate(root, path);
    if (typeof real !== "string") {
      const tracking = real === MISSING ? inIndex(path) : undefined;
      return tracking ? tracking.index.read(tracking.name) : real;
    }
    const text = readRealFile(real);
    if (typeof text !== "string" || !isPrivate(real)) return text;
    const why = "it is kept out of git, so only a check that a person wrote or approved may read it";
    return { problem: "unreadable", why, privateText: text };
  }

  return {
    exists(path) {
      const place = locate(root, path);
      if (place !== MISSING) return typeof place === "string" || undefined;
      const tracking = inIndex(path);
      const kind = tracking ? tracking.index.kindOf(tracking.name) : "absent";
      return kind && kind !== "absent";
    },
    read,
    list: () => currentListing().paths,
    stampOf(path) {
      const listed = listing?.marksByPath.get(path);
      return listed?.kind === "file" && !listed.fresh ? listed.stamp : undefined;
    },
    root,
  };
}, MAX_TREES);

/**
 * The files under a folder as they are on disk, or in git's index where git keeps them off it.
 * Nothing outside the folder is read, through links either.
 */
export function treeAt(root: string): Files {
  return treeOf(resolve(root));
}
