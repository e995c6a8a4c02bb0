import { createReadStream, statSync } from "node:fs";
import { join, posix } from "node:path";
import { Readable } from "node:stream";
import { createTarDecoder } from "modern-tar";
import { StilltrueError } from "../../../model/errors.js";
import { isFile } from "../../../util/paths.js";
import { MOST_STREAMED, refuseOver } from "../../files.js";

export interface Member {
  name: string;
  /** The folder that it lies in, inside a packed archive. */
  folder: string;
  size: number;
  bytes: AsyncIterable<Uint8Array>;
}

/** Gives the members with these names. Each is read whole, or not at all, before the next is asked for. */
export type Archive = (names: readonly string[]) => AsyncIterable<Member>;

export function inFolder(folder: string): Archive {
  return async function* (names) {
    for (const name of names.filter((name) => isFile(join(folder, name)))) {
      const path = join(folder, name);
      refuseOver(MOST_STREAMED, path);
      const bytes = { [Symbol.asyncIterator]: () => createReadStream(path)[Symbol.asyncIterator]() };
      yield { name, folder: ".", size: statSync(path).size, bytes };
    }
  };
}

/** Nothing is unpacked to disk, so the paths and links in the archive lead nowhere. */
export function inTarball(path: string, shownAs: string): Archive {
  const broken = (cause: unknown) =>
    cause instanceof StilltrueError
      ? cause
      : new StilltrueError(
          "invalid",
          `${shownAs} is cut off, or is not a .tar.gz. Unpack it, or pack it again.`,
          { cause },
        );

  async function* bytesOf(body: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
    try {
      yield* body;
    } catch (cause) {
      throw broken(cause);
    }
  }

  return async function* (names) {
    const file = createReadStream(path);
    let unpacked = 0;
    try {
      const entries = Readable.toWeb(file)
        .pipeThrough(new DecompressionStream("gzip"))
        .pipeThrough(createTarDecoder({ strict: true }));
      for await (const { header, body } of entries) {
        unpacked += header.size;
        if (unpacked > MOST_STREAMED * 1024 * 1024)
          throw new StilltrueError(
            "invalid",
            `${shownAs} unpacks to over ${MOST_STREAMED} MB, the limit for its format.`,
          );
        const { dir, base } = posix.parse(posix.normalize(header.name));
        if (header.type === "file" && names.includes(base))
          yield { name: base, folder: dir || ".", size: header.size, bytes: bytesOf(body) };
        // To cancel a body would cut off the one that the decoder is filling, which may be a later one.
        for await (const _ of body);
      }
    } catch (cause) {
      throw broken(cause);
    } finally {
      file.destroy();
    }
  };
}
