// The library. Every job takes `signal` and `onProgress`, rejects only with a PackError, and neither prints nor exits.
export { backup, type BackupOptions, type BackupResult } from './jobs/backup/backup.js'
export { prune, type PruneOptions, type PruneResult } from './jobs/backup/prune/prune.js'
export type { Retention } from './jobs/backup/prune/retention.js'
export { installSchedule, type InstallScheduleOptions, type InstallScheduleResult } from './jobs/schedule/install.js'
export {
  removeSchedule,
  type RemoveScheduleResult,
  type ScheduleFilter,
  scheduleStatus,
  type ScheduleStatusResult,
} from './jobs/schedule/manage.js'
export { listSnapshots, type SnapshotInfo, type SnapshotsOptions, type SnapshotsResult } from './jobs/snapshots.js'
export { bench, type BenchOptions, type BenchResult } from './jobs/bench/bench.js'
export type { ChangeOptions } from './changes/change-root.js'
export type { ShownHistoryEntry as HistoryEntry } from './changes/history-bound.js'
export {
  clearHistory,
  type ClearHistoryOptions,
  type HistoryResult,
  listHistory,
  undo,
  type UndoResult,
} from './changes/undo.js'
export { doctor, type DoctorOptions, type DoctorResult } from './jobs/doctor/doctor.js'
export type { Severity, ShownFinding as Finding } from './jobs/doctor/finding.js'
export { type Decoded, decodeFrames } from './frames/decode.js'
export { FrameScanner, type Scan, type ScanListener } from './frames/scanner.js'
export type { Conflict, OnConflict } from './jobs/restore/conflict.js'
export type { SessionOutcome } from './jobs/restore/draft.js'
export { move, type MoveOptions, type MoveResult } from './jobs/restore/move.js'
export type { Mapping } from './jobs/restore/path-map.js'
export { restore, type RestoreOptions, type RestoreResult } from './jobs/restore/restore.js'
export { type RemoveOptions, type RemoveResult, removeSessions } from './jobs/remove/remove.js'
export { type SessionsUsage, usage, type UsageKind, type UsageResult } from './jobs/usage/usage.js'
export type { SyncResult } from './jobs/sync/result.js'
export { sync, type SyncOptions } from './jobs/sync/sync.js'
export type { SessionInfo } from './sources/describe.js'
export type { RestoredSetup } from './jobs/restore/plan-setup.js'
export type { SetupListing } from './sources/setup/with-setup.js'
export type { Selection } from './sources/select.js'
export { type Checksum, createChecksum } from './system/checksum.js'
export { type ErrorCode, PackError } from './system/errors.js'
export type { JobOptions, Progress, Report, ShownProblem as Problem } from './system/job.js'
export type { Language } from './messages/render.js'
export { type ExportOptions, type ExportResult, exportSessions } from './jobs/export/export.js'
export { type DeletedSession, inspect, type InspectResult } from './jobs/inspect.js'
export { type ListOptions, type ListResult, listSessions } from './jobs/list.js'
export { type Hit, search, type SearchOptions, type SearchResult, type SessionMatch } from './jobs/search/search.js'
export { share, type ShareOptions, type ShareResult } from './jobs/share/share.js'
export { type ShowOptions, type ShowResult, showSession } from './jobs/show/show.js'
export type { Entry as TranscriptEntry, Part as TranscriptPart } from './session/transcript/entry.js'
export type { StoredOptions } from './sources/open-source.js'
export { verify, type VerifyOptions, type VerifyResult } from './jobs/verify/verify.js'
