import { StilltrueError } from "../model/errors.js";

/** A name and perhaps a port, as a browser would write them. */
export function normalHost(host: string): string | undefined {
  return /^[^\s/@?#\\*]+$/.test(host) ? URL.parse(`http://${host}`)?.host : undefined;
}

/** Keeps out a page whose name was pointed at this machine, and any page of another origin, another port included. */
export function refuseForeign({ headers, url }: Request, hosts: ReadonlySet<string | undefined>): void {
  const host = normalHost(headers.get("host") ?? new URL(url).host);
  if (!host || !hosts.has(host)) {
    throw new StilltrueError(
      "forbidden",
      "The Host header does not name this server. If it should, start the server with --allow-host.",
    );
  }
  const origin = headers.get("origin");
  if (origin !== null && !hosts.has(URL.parse(origin)?.host ?? ""))
    throw new StilltrueError("forbidden", "Only the server's own page may call it from a browser.");
}
