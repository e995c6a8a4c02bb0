export { type Attestor, attestFrom } from "./attestation/attestor.js";
export type { UserMessage } from "./capture/message.js";
export { readTranscript } from "./capture/transcript.js";
export type { Embedder } from "./embedding/embedder.js";
export { type OpenAiEmbedderOptions, openAiEmbedder } from "./embedding/endpoint.js";
export { type LocalModelOptions, localModel } from "./embedding/local-model.js";
export { preferQuickModelStart } from "./embedding/quick-start.js";
export type { MemoryCheck } from "./model/attached-checks.js";
export type { Check } from "./model/check.js";
export { type ErrorCode, StilltrueError } from "./model/errors.js";
export type { Judge, JudgeVerdict } from "./model/judge.js";
export type {
  Actor,
  Kind,
  Memory,
  MemoryEvent,
  Notice,
  Origin,
  Status,
  Tier,
  Trigger,
  Warning,
} from "./model/memory.js";
export type { ReviewItem, ReviewReason } from "./model/review.js";
export type { HandleScope, Scope } from "./model/scope.js";
export type { AllowResult } from "./operations/allow.js";
export type { AnswerResult } from "./operations/answer.js";
export type { ApproveResult } from "./operations/approve.js";
export type { BackupResult } from "./operations/backups/create.js";
export type { ListBackupsResult } from "./operations/backups/listing.js";
export type { RestoreBackupResult } from "./operations/backups/restoring.js";
export type { VerifyBackupResult } from "./operations/backups/verifying.js";
export type { CaptureResult } from "./operations/capture.js";
export type { ConfirmResult } from "./operations/confirm.js";
export type { ConsolidateResult } from "./operations/consolidate.js";
export type { ContextResult, Question } from "./operations/context.js";
export type { CopyProgress, CopyResult } from "./operations/copying/copy.js";
export type { CreateTokenResult } from "./operations/create-token.js";
export type { CurveResult } from "./operations/curve.js";
export type { DigestResult } from "./operations/digest.js";
export type { EmbedResult } from "./operations/embed.js";
export type { EndSessionResult } from "./operations/end-session.js";
export type { EraseResult } from "./operations/erasing/perform.js";
export type { ForgetResult } from "./operations/forget.js";
export type { HealthResult } from "./operations/health.js";
export type { HistoryResult } from "./operations/history.js";
export type { ImportProgress, ImportResult } from "./operations/importing/tally.js";
export type { ImportItem, ImportRecord } from "./operations/input/import.js";
export type { ListResult } from "./operations/list.js";
export type { MaintainResult } from "./operations/maintain.js";
export type { PruneResult } from "./operations/prune.js";
export type { RecallResult } from "./operations/recall.js";
export type { RejectResult } from "./operations/reject.js";
export type { RememberManyResult } from "./operations/remember-many.js";
export type { ReviewResult } from "./operations/review.js";
export type { ScopesResult } from "./operations/scopes.js";
export type { ScrubBackupsResult } from "./operations/scrub-backups.js";
export type { SignalResult } from "./operations/signal.js";
export type { StatsResult } from "./operations/stats.js";
export type { TokenInfo } from "./operations/tokens/describe.js";
export type { VerifyProgress, VerifyResult } from "./operations/verify.js";
export type { WriteResult } from "./operations/writing/commit.js";
export type { RestoreResult } from "./operations/writing/restoring.js";
export { type RestoreBackupOptions, restoreBackup, verifyBackup } from "./store/backups.js";
export { type CopyOptions, copyStore } from "./store/copy.js";
export { type DoctorFinding, type DoctorOptions, type DoctorResult, doctor } from "./store/doctor.js";
export { openStore, type StoreOptions } from "./store/open.js";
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
  ListOptions,
  LoadOptions,
  PromoteOptions,
  RecallOptions,
  RememberInput,
  Store,
  VerifyOptions,
} from "./store/store.js";
