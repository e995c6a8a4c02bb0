import { isAscii, isUtf8 } from "node:buffer";
import { createRequire } from "node:module";
import { TextDecoder } from "node:util";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";

/** Stands in a text for bytes that its encoding does not have. */
export const UNREAD_CHARACTER = "\ufffd";

/** What editors and spreadsheets save, by the detector's name and the decoder's. */
const ENCODINGS = new Map<string | null, string>([
  ["utf-8", "utf-8"],
  ...[874, 1250, 1251, 1252, 1253, 1254, 1255, 1256].map((page) => [`cp${page}`, `windows-${page}`] as const),
  ["cp932", "shift_jis"],
  ["cp949", "euc-kr"],
  ["gb18030", "gb18030"],
  ["big5hkscs", "big5"],
]);

/** Unless it streams, Node 20 takes Windows-1252 for Latin-1, and loses the euro sign and curly quotes. */
const STREAM = { stream: true };

/** More of its characters beyond ASCII are UTF-8 than are not. One that is cut off at the end counts for neither. */
function isMostlyUtf8(bytes: Uint8Array): boolean {
  const text = new TextDecoder().decode(bytes, STREAM);
  return text.split(/[\u0080-\ufffc]/).length > text.split(UNREAD_CHARACTER).length;
}

/**
 * A guess, which can be wrong for a few words, and for alphabets close to the western one, such as Polish and Turkish.
 * The detector names a code page even where it has no idea, as for most short western texts.
 */
function codePageOf(bytes: Uint8Array): string {
  const { chardet }: typeof import("jschardet") = createRequire(import.meta.url)("#encoding-detector");
  const { encoding, confidence } = chardet.detect(bytes, {
    includeEncodings: [...ENCODINGS.keys()] as string[],
    compatNames: false,
  });
  return (confidence >= chardet.MINIMUM_THRESHOLD && ENCODINGS.get(encoding)) || "windows-1252";
}

/** Of a file, or of its start. UTF-8 is spared the detector, which takes 0.1 s to load and is misled by one stray byte. */
export function encodingOf(bytes: Uint8Array): string {
  return getBOMEncoding(bytes) ?? (isUtf8(bytes) || isMostlyUtf8(bytes) ? "utf-8" : codePageOf(bytes));
}

/** UTF-16 is the only text with zero bytes, and is read only after its byte order mark. */
export const isBinary = (bytes: Uint8Array) => bytes.includes(0) && !getBOMEncoding(bytes);

export function decodeText(bytes: Uint8Array): string {
  const decoder = new TextDecoder(encodingOf(bytes));
  return decoder.decode(bytes, STREAM) + decoder.decode();
}

/** The most bytes of a character that can be there while the rest is still to come. */
const LONGEST_CUT = 3;

/** As `decodeText`, by the first piece that has a whole character beyond ASCII. */
export async function* decodeStream(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  let waiting: Uint8Array = new Uint8Array();
  for await (const chunk of chunks) {
    const bytes = waiting.length > 0 ? Buffer.concat([waiting, chunk]) : chunk;
    if (!decoder && !isAscii(bytes.subarray(0, -LONGEST_CUT))) decoder = new TextDecoder(encodingOf(bytes));
    waiting = decoder || isAscii(bytes) ? new Uint8Array() : bytes;
    if (waiting.length === 0) yield decoder ? decoder.decode(bytes, STREAM) : decodeText(bytes);
  }
  yield decoder ? decoder.decode() : decodeText(waiting);
}
