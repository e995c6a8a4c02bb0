import { get as httpGet, type IncomingMessage } from "node:http";
import { get as httpsGet } from "node:https";
import { isIntact, type ModelFile } from "./model-files.js";
import { MODEL_NAME } from "./model-identity.js";

const STALL_SECONDS = 8;
const MAX_REDIRECTS = 5;

function hubAddress(): URL {
  const address = process.env.HF_ENDPOINT || "https://huggingface.co";
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    throw new Error("HF_ENDPOINT is not an http or https URL");
  }
  return new URL(address.replace(/\/*$/, "/"));
}

/** Fetches one file into memory and checks its digest. The transfer does not keep the process alive. */
export async function fetchModelFile(file: ModelFile, onBytes: (count: number) => void): Promise<Buffer> {
  const response = await followRedirects(new URL(`${MODEL_NAME}/resolve/main/${file.path}`, hubAddress()));
  const content = Buffer.alloc(file.bytes);
  let received = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    if (received + chunk.length > file.bytes) throw new Error(`${file.path} is larger than it should be`);
    received += chunk.copy(content, received);
    onBytes(chunk.length);
  }
  if (!isIntact(file, content.subarray(0, received))) {
    throw new Error(`${file.path} does not have the expected SHA-256 digest`);
  }
  return content;
}

async function followRedirects(start: URL): Promise<IncomingMessage> {
  let url = start;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await request(url);
    const { statusCode = 0, headers } = response;
    if (statusCode === 200) return response;
    response.destroy();
    if (statusCode < 300 || statusCode > 399 || !headers.location) throw new Error(`HTTP ${statusCode}`);
    url = new URL(headers.location, url);
  }
  throw new Error("too many redirects");
}

// Not `fetch`, which gives no way to unref its socket.
function request(url: URL): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    let response: IncomingMessage | undefined;
    const get = url.protocol === "https:" ? httpsGet : httpGet;
    const outgoing = get(url, { timeout: STALL_SECONDS * 1000, headers: { "user-agent": "stilltrue" } })
      .on("socket", (socket) => socket.unref())
      .on("timeout", () => (response ?? outgoing).destroy(new Error(`no data for ${STALL_SECONDS} seconds`)))
      .on("error", reject)
      .on("response", (incoming) => {
        response = incoming;
        resolve(incoming);
      });
  });
}
