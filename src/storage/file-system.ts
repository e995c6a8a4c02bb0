import { statfsSync } from "node:fs";

interface FileSystem {
  /** `memory` is emptied by a restart. On `network`, locks and shared memory cannot be relied on. */
  kind: "memory" | "network";
  name: string;
}

/** From linux/magic.h. */
const BY_MAGIC = new Map<number, FileSystem>([
  [0x01021994, { kind: "memory", name: "tmpfs" }],
  [0x858458f6, { kind: "memory", name: "ramfs" }],
  [0x6969, { kind: "network", name: "NFS" }],
  [0x517b, { kind: "network", name: "SMB" }],
  [0xff534d42, { kind: "network", name: "CIFS" }],
  [0xfe534d42, { kind: "network", name: "SMB2" }],
  [0x01021997, { kind: "network", name: "9P" }],
  [0x00c36400, { kind: "network", name: "Ceph" }],
  [0x5346414f, { kind: "network", name: "AFS" }],
  [0x6b414653, { kind: "network", name: "AFS" }],
  [0x73757245, { kind: "network", name: "Coda" }],
  [0x7461636f, { kind: "network", name: "OCFS2" }],
]);

/**
 * The file system that a file lies on, if that is unfit for lasting data.
 * Only Linux has fixed numbers for them, so elsewhere nothing is known.
 */
export function unfitFileSystemOf(path: string): FileSystem | undefined {
  if (process.platform !== "linux") return undefined;
  // The number is signed on 32-bit systems.
  return BY_MAGIC.get(Number(BigInt.asUintN(32, statfsSync(path, { bigint: true }).type)));
}
