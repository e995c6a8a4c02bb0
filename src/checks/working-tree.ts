import { resolve } from "node:path";
import { memoised } from "../util/caches.js";
import type { Files } from "./files.js";
import { isLeftOut } from "./tree/left-out.js";
import { type Listing, listingOf } from "./tree/listing.js";
import { locate, readInside } from "./tree/reading.js";

const MAX_TREES = 16;

const treeOf = memoised((root: string): Files => {
  let listing: Listing | undefined;
  return {
    exists(path) {
      const place = locate(root, path);
      if (typeof place === "string") return true;
      return place.problem === "missing" && !isLeftOut(root, path) ? false : undefined;
    },
    read: (path) => readInside(root, path),
    list() {
      listing = listingOf(root, listing);
      return listing.paths;
    },
  };
}, MAX_TREES);

/** The files under a folder as they are on disk. Nothing outside it is read, through links either. */
export function treeAt(root: string): Files {
  return treeOf(resolve(root));
}
