import { StilltrueError } from "../model/errors.js";
import { isFields } from "../util/json.js";

/** Room for a fact and its metadata at their limits, however they are escaped, or for some thousands of short facts. */
export const MOST_BODY_BYTES = 2 * 1024 * 1024;

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** An empty body is an empty object. The parser's own message would quote the body. */
export async function readJson(request: Request): Promise<unknown> {
  try {
    return JSON.parse(utf8.decode(await request.arrayBuffer()).trim() || "{}");
  } catch {
    throw new StilltrueError("invalid", "The body is not whole JSON in UTF-8.");
  }
}

export async function readFields(request: Request): Promise<object> {
  const body = await readJson(request);
  if (isFields(body)) return body;
  throw new StilltrueError("invalid", 'The body must be a JSON object, such as {"query": "deploys"}.');
}
