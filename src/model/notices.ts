/** Notices about storing, correcting and confirming a memory. */
type WriteNotice =
  /** The project's files already contradict something that the fact says. The fact is stored anyway. */
  | "claim-false"
  /** A check of the old memory does not fit the corrected fact, so the new memory does not have it. */
  | "check-dropped"
  /** The fact was already stored, and the checks were not added. Only a person can add checks in this way. */
  | "checks-left-out"
  /** The citations were not stored: the project's files are not available, or an agent gave them with a duplicate. */
  | "citations-left-out"
  /** The confirmation did not clear a failing check or the warning that the cited lines changed. */
  | "doubt-stands"
  /** No lines were found that support the confirmed fact, so a later change to the code will not be noticed. */
  | "unwatched"
  /** The user could not be shown to have typed the `quote`, so the write counts as an agent's report. */
  | "not-attested"
  /** The judge was not available, for example before its download. The memory will be compared later. */
  | "not-judged"
  /** Your own `judge` gave no usable answer in time, so the store decided without it. */
  | "judge-failed";

/** Notices about searching. */
type SearchNotice =
  /** The embedding model or pgvector is not available, so only keywords were searched. */
  | "keywords-only"
  /** Some memories have no vector from this embedding model yet. Run `stilltrue embed`. */
  | "vectors-missing"
  /** The query has no letters or digits to search for. */
  | "no-words";

/** Notices about reading a conversation with `learn` or `capture`. */
type ConversationNotice =
  /** Only the latest `limit` remarks were considered. `omitted` counts the others. */
  | "capped"
  /** A very long turn was treated as pasted text, and was not read. */
  | "turn-too-long"
  /** No turn in the transcript is marked as typed by a person, so none was read. */
  | "unattributed"
  /** A message has a role that no known format has, so it was skipped. */
  | "unknown-role"
  /** Some turns are not in English, and nothing was taken from them. `learn` reads them with a language model. */
  | "unread-language"
  /** A line of the transcript is not valid JSON, so it was skipped. */
  | "unreadable-line"
  /** The time of a turn is unreadable or in the future, so the turn counts as said now. */
  | "unreadable-time";

/** Notices about `repair` and the language model. */
type RepairNotice =
  /** Nothing was repaired, because the project's files are not available. */
  | "no-root"
  /** One memory could not be repaired, and is unchanged. */
  | "not-repaired"
  /** There were too many doubts, so the language model was asked only about the oldest. */
  | "llm-capped"
  /** The language model failed or took too long, so the store went on without it. */
  | "llm-failed"
  /** An answer of the language model could not be verified, so it was not used. */
  | "llm-not-taken";

/** Notices about importing and copying. */
type ImportNotice =
  /** Dates such as 03/04/2026 were read in the order that another date in the file proves. */
  | "date-order"
  /** The CSV file has lines above its header, and they were not read. */
  | "title"
  /** The file is not in UTF-8, so its encoding was guessed. */
  | "guessed-encoding"
  /** No change log of mem0 was read, so earlier and deleted versions are missing. */
  | "history-not-read"
  /** mem0's change log does not say who owned a deleted memory, so it was given to a placeholder user. */
  | "owner-unknown"
  /** The source seems to be only part of a listing, such as its first page. */
  | "incomplete-listing"
  /** A Letta agent file has no archival passages. Import those separately. */
  | "not-in-file"
  /** A `:` or `.` in a LangGraph namespace was written as `%3A` or `%2E`. */
  | "renamed"
  /** Only the project's memory files were looked for. Name any other Markdown file to import it. */
  | "memory-files-only"
  /** Some folders could not be opened, so their files were not read. */
  | "unread-folders"
  /** Git's history is incomplete, as in a shallow clone, so some lines could not be dated. */
  | "short-history"
  /** In `remarks`: a memory of an export had the same id, key or fact as one in the store. */
  | "clash"
  /** This store still has something that was erased where the export was written. */
  | "erased-elsewhere"
  /** A project of the export was matched with a folder on this machine. */
  | "project-found"
  /** A project of the export already has another id in this store, so the two stay apart. */
  | "project-apart"
  /** An export was imported for one user, but some of its memories belong to no user, so others can see them. */
  | "seen-by-others"
  /** The source was written to during the copy, and the copy lacks those writes. */
  | "source-changed"
  /** The new store cannot keep vectors, so they were not copied. */
  | "vectors-left-out";

/** Notices about erasing and redacting. */
type ErasureNotice =
  /** If the text was a credential, rotate it. Erasing cannot take back what was already read or sent. */
  | "rotate"
  /** The text can no longer be recalled, but its bytes are still in the store's files. `maintain`, `prune` or `doctor --fix` finishes the erasure. */
  | "unfinished"
  /** Other memories contain the erased fact's words. Use `redact` to take them out. */
  | "quoted-elsewhere"
  /** The text was left where it is part of a longer word. */
  | "inside-words"
  /** Some backups still contain the text. A restore leaves it out, and the next upkeep takes it out of them. */
  | "in-backups"
  /** Some backups could not be read or changed, and may contain the text. The next upkeep scrubs or deletes them. */
  | "unreadable-backups"
  /** The erased scope still has tokens, which can write to it again. */
  | "tokens-remain"
  /** The store is on PostgreSQL, whose own files and logs may keep the bytes. */
  | "database-copies"
  /** Over HTTP: the erasure also covers memories in narrower scopes, which this token cannot see. */
  | "narrower-scopes";

/** Notices about making, scrubbing and restoring backups. */
type BackupNotice =
  /** No backup was found. */
  | "no-backups"
  /** A backup folder could not be read. */
  | "unreadable-folder"
  /** The backup is good, but its time or the number of days to keep could not be recorded. */
  | "not-noted"
  /** The backup is good, but it may lack the latest erasures. */
  | "erasures-not-saved"
  /** An earlier backup could not be examined or deleted, so it stays. */
  | "not-rotated"
  /** The folder has more backups than the default keeps, so none was deleted. Give `--keep` once. */
  | "keep-unknown"
  /** An older backup has far more memories than the later ones. Restore it if they were lost. */
  | "store-shrank"
  /** A backup cannot be scrubbed. It will be deleted once there is a good one. */
  | "beyond-scrubbing"
  /** A backup that could not be scrubbed was deleted. */
  | "copy-deleted"
  /** A newer backup could not be used, so an older one was chosen. */
  | "skipped"
  /** The backup was made from another store. */
  | "other-store"
  /** Erasures made after the backup could not be looked up. Repeat any that you made. */
  | "erasures-unknown"
  /** The backup's tokens were not restored, because some may have been revoked since. */
  | "tokens-left-out"
  /** The damaged store was kept aside, until the first upkeep after an erasure. */
  | "kept-damaged"
  /** The store is a new file. Restart any server that had the old one open. */
  | "restart";

/** Notices about upkeep. */
type UpkeepNotice =
  /** Nothing was purged, because this run made no backup. */
  | "purge-left-out"
  /** This run could not stop other runs from starting at the same time. */
  | "unclaimed"
  /** A project was not checked, for example because its folder has moved. */
  | "project-skipped"
  /** Some projects were not checked, because this machine knows no folder for them. */
  | "projects-elsewhere"
  /** A project's memory files were not followed: its folder is gone, is not in git, is a shallow clone or has no default branch. */
  | "files-not-followed"
  /** One memory file was not followed: it is empty, cut short, replaced, binary, over 4 MB, or gone along with most others. */
  | "file-not-followed"
  /** The screen refused some lines of a memory file, so they were not stored. */
  | "lines-refused";

/** Notices about the scheduled job. `schedule status` gives some of them as `problems`. */
type ScheduleNotice =
  /** The store does not exist yet, and the job fails until it does. */
  | "no-store"
  /** The job uses cron, which does not make up for a missed run. */
  | "no-catch-up"
  /** The systemd timer runs only while you are logged in. */
  | "no-lingering"
  /** Your `PATH` is too long for a cron line, so the job gets only part of it. */
  | "path-cut"
  /** A variable may contain a key, so the job does not get it and computes no vectors. */
  | "key-withheld"
  /** The job does not get `PGPASSWORD`. Put the URL with its password in the config file. */
  | "password-withheld"
  /** The store already has a job with another scheduler. */
  | "scheduled-twice"
  /** The store has a system timer, which only `schedule remove --system` removes. */
  | "system-job"
  /** systemd did not stop the timer, so it may run until systemd reloads. */
  | "not-stopped"
  /** The job is installed, but it is not active. */
  | "inactive"
  /** A file that the job runs is gone. Install the job again. */
  | "vanished"
  /** A step of the last upkeep failed. */
  | "upkeep-failed";

/** Notices about setting up coding agents and tokens. */
type SetupNotice =
  /** Codex runs a new or changed hook only after you approve it under `/hooks`. */
  | "approve-hooks"
  /** The agent may start the server outside the project. The message says how to name the project. */
  | "needs-folder"
  /** `--learn` or `--capture` has no effect for these agents, because their transcripts are not read. */
  | "no-hooks"
  /** The agent reads no server from a project's files, so `--this-project` does not apply to it. */
  | "no-project-file"
  /** The project's files start `stilltrue` from `PATH`, and it is not on yours. */
  | "not-on-path"
  /** You registered a stilltrue hook yourself, and it was left as it is. */
  | "own-hooks"
  /** You registered a server named "stilltrue" yourself, and it was left as it is. */
  | "own-server"
  /** The hooks do not get the variables in the server's entry. Put those settings in the config file. */
  | "server-only"
  /** Two agents run the same hooks, but their servers have different options. */
  | "shared-hooks"
  /** This copy of stilltrue is in a cache that can be emptied, such as that of npx. Install it permanently. */
  | "temporary-script"
  /** The agent cannot pass on a variable whose value contains a `$`. */
  | "variable-withheld"
  /** The token names a project by its folder's name, which is not its whole id, so the token does not see that project. */
  | "similar-project";

/** What a notice is about. Later releases may add codes. */
export type NoticeCode =
  | WriteNotice
  | SearchNotice
  | ConversationNotice
  | RepairNotice
  | ImportNotice
  | ErasureNotice
  | BackupNotice
  | UpkeepNotice
  | ScheduleNotice
  | SetupNotice
  | (string & {});
