export { readTranscript } from "./agents/transcripts.js";
export { type CommandModelOptions, commandModel } from "./llm/command.js";
export { type OpenAiModelOptions, openAiModel } from "./llm/endpoint.js";
export type { LanguageModel, LanguageModelRequest } from "./llm/language-model.js";
export type { Check, MemoryCheck } from "./model/check.js";
export type { Citation, EvidenceChange } from "./model/citation.js";
export { type ErrorCode, StilltrueError } from "./model/errors.js";
export type { Judge, JudgeVerdict } from "./model/judge.js";
export type {
  Actor,
  EventType,
  Kind,
  Memory,
  MemoryEvent,
  Notice,
  Origin,
  Status,
  Tier,
  Trigger,
  Warning,
  WarningCode,
} from "./model/memory.js";
export type { NoticeCode } from "./model/notices.js";
export type { Party, ReviewItem, ReviewReason, Suggestion } from "./model/review.js";
export type { HandleScope, Scope } from "./model/scope.js";
export type { CreateTokenResult, TokenInfo } from "./operations/access/tokens.js";
export type { BackupResult } from "./operations/backup/create.js";
export type { ListBackupsResult, VerifyBackupResult } from "./operations/backup/listing.js";
export { verifyBackup } from "./operations/backup/listing.js";
export type { RestoreBackupResult } from "./operations/backup/restore.js";
export { type RestoreBackupOptions, restoreBackup } from "./operations/backup/restore.js";
export type { ScrubBackupsResult } from "./operations/backup/scrub.js";
export type { EraseResult } from "./operations/erase/perform.js";
export type { LearnResult } from "./operations/learn/learn.js";
export type { CurveResult, HistoryResult, ListResult } from "./operations/read/browse.js";
export type { ContextResult, Question } from "./operations/read/context.js";
export type { RecallResult } from "./operations/read/recall.js";
export type { EmbedResult } from "./operations/read/vectors.js";
export type { Repaired, RepairResult } from "./operations/repair/outcome.js";
export type { AnswerResult } from "./operations/review/answer.js";
export type { ConsolidateResult } from "./operations/review/consolidate.js";
export type { ApproveResult, RejectResult, RestoreResult } from "./operations/review/decide.js";
export type { DigestResult } from "./operations/review/digest.js";
export type { HealthResult, ScopesResult, StatsResult } from "./operations/review/reports.js";
export type { ReviewResult, SignalResult } from "./operations/review/review.js";
export type { StoreOptions } from "./operations/store-options.js";
export {
  type CopyOptions,
  type CopyProgress,
  type CopyResult,
  copyStore,
} from "./operations/transfer/copy.js";
export type { ImportItem, ImportRecord } from "./operations/transfer/import-records.js";
export type { ImportProgress, ImportResult } from "./operations/transfer/import-report.js";
export { type DoctorOptions, type DoctorResult, doctor } from "./operations/upkeep/doctor/doctor.js";
export type { DoctorCode, DoctorFinding } from "./operations/upkeep/doctor/finding.js";
export type { MaintainResult } from "./operations/upkeep/maintain.js";
export type { PruneResult } from "./operations/upkeep/prune.js";
export type { AllowResult, VerifyProgress, VerifyResult } from "./operations/verify/verify.js";
export type { CaptureResult } from "./operations/write/capture.js";
export type { WriteResult } from "./operations/write/commit.js";
export type { ConfirmResult } from "./operations/write/confirm.js";
export type { ForgetResult } from "./operations/write/forget.js";
export type { EndSessionResult } from "./operations/write/notes.js";
export type { RememberManyResult } from "./operations/write/remember.js";
export type { Embedder, LocalModelOptions } from "./search/embedders/embedder.js";
export { preferQuickModelStart } from "./search/embedders/embedder.js";
export { type OpenAiEmbedderOptions, openAiEmbedder } from "./search/embedders/endpoint.js";
export { localModel } from "./search/embedders/local-model.js";
export type {
  AnswerInput,
  CaptureOptions,
  ConfirmOptions,
  ContextOptions,
  CorrectInput,
  EraseOptions,
  ExportOptions,
  ForgetOptions,
  ImportOptions,
  LearnOptions,
  ListOptions,
  LoadOptions,
  PromoteOptions,
  RecallOptions,
  RememberInput,
  Store,
  VerifyOptions,
} from "./store.js";
export { openStore } from "./store.js";
export type { UserMessage } from "./text/speech/messages.js";
export { type Attestor, attestFrom } from "./text/speech/quotes.js";
