/** What a store notes about its own upkeep, by name. Times are epoch milliseconds. */
export interface UpkeepNotes {
  /** Tells this store's backups from another's in the same folder. */
  storeId: string;
  /** Every folder that has been given a copy of the store. */
  backupFolders: string[];
  /** `host` is the machine that has the file, if several share the store. */
  lastBackup: { at: number; path: string; host?: string };
  /** `failed` names the steps that did not finish. */
  lastUpkeep: { at: number; failed: string[] };
  /** The run of `maintain` that is under way. */
  upkeepClaim: { run: string; host: string; pid: number; until: number } | null;
}
