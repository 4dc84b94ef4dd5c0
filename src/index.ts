// The library. Every job takes `signal` and `onProgress`, rejects only with a PackError, and neither prints nor exits.
export { backup, type BackupOptions, type BackupResult } from './backup/backup.js'
export { prune, type PruneOptions, type PruneResult } from './backup/prune/prune.js'
export type { Retention } from './backup/prune/retention.js'
export { installSchedule, type InstallScheduleOptions, type InstallScheduleResult } from './backup/schedule/install.js'
export {
  removeSchedule,
  type RemoveScheduleResult,
  type ScheduleFilter,
  scheduleStatus,
  type ScheduleStatusResult,
} from './backup/schedule/manage.js'
export { listSnapshots, type SnapshotInfo, type SnapshotsOptions, type SnapshotsResult } from './backup/snapshots.js'
export { bench, type BenchOptions, type BenchResult } from './bench/bench.js'
export type { ChangeOptions } from './changes/change-root.js'
export type { HistoryEntry } from './changes/history-bound.js'
export {
  clearHistory,
  type ClearHistoryOptions,
  type HistoryResult,
  listHistory,
  undo,
  type UndoResult,
} from './changes/undo.js'
export { doctor, type DoctorOptions, type DoctorResult } from './doctor/doctor.js'
export type { Finding, Severity } from './doctor/finding.js'
export { type Decoded, decodeFrames } from './frames/decode.js'
export { FrameScanner, type Scan, type ScanListener } from './frames/scanner.js'
export type { SessionOutcome } from './restore/draft.js'
export { move, type MoveOptions, type MoveResult } from './restore/move.js'
export type { Mapping } from './restore/path-map.js'
export { restore, type RestoreOptions, type RestoreResult } from './restore/restore.js'
export type { SessionInfo } from './source/describe.js'
export type { Selection } from './source/select.js'
export { type Checksum, createChecksum } from './system/checksum.js'
export { type ErrorCode, PackError } from './system/errors.js'
export type { JobOptions, Problem, Progress, Report } from './system/job.js'
export { type ExportOptions, type ExportResult, exportSessions } from './transfer/export.js'
export { inspect, type InspectResult } from './transfer/inspect.js'
export { type ListOptions, type ListResult, listSessions } from './transfer/list.js'
export type { StoredOptions } from './transfer/stored.js'
export { verify, type VerifyOptions, type VerifyResult } from './verify/verify.js'
