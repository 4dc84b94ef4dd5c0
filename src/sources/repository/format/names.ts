// The names of the files in an origin. All metadata shares one folder, since a remote charges a request for each.

export interface SnapshotRef {
  id: string
  /** The order in which snapshots were made, which a wrong clock does not disturb. */
  number: number
  time: number
  /** A snapshot that is written again, with the same contents, gets the next revision. */
  revision: number
}

const SNAPSHOT_NAME = /^snapshots\/(\d+)-(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z-([0-9a-f]{8})\.(\d+)\.snapshot$/
const PACK_NAME = /^packs\/[\w-]+\.pack$/
const MERGED_PACK_NAME = /^packs\/merged-[0-9a-f]+-(\d+)\.pack$/
const LAYER_NAME = /^snapshots\/[0-9a-f]+\.[ab]\.layer$/
const LEDGER_NAME = /^snapshots\/(\d+)-[0-9a-f]+\.ledger$/
/** `.partial` is rclone's name for an upload under way. */
const UNFINISHED_NAME = /\.(?:pack|snapshot|layer|ledger)(?:\.pending|\.\w+\.partial)$/

export function randomId(): string {
  return crypto.randomUUID().slice(0, 8)
}

/** For files that pile up by the thousand, among which a short id would repeat. */
export function longRandomId(): string {
  return randomId() + randomId()
}

function padded(number: number): string {
  return String(number).padStart(6, '0')
}

export function snapshotName({ id, number, time, revision }: SnapshotRef): string {
  const stamp = new Date(time).toISOString().replace(/[-:]|\.\d+/g, '')
  return `snapshots/${padded(number)}-${stamp}-${id}.${revision}.snapshot`
}

export function parseSnapshotName(name: string): SnapshotRef | undefined {
  const [, number, year, month, day, hour, minute, second, id, revision] = SNAPSHOT_NAME.exec(name) ?? []
  if (!id) return undefined
  const time = Date.parse(`${year}-${month}-${day}T${hour}:${minute}:${second}Z`)
  if (Number.isNaN(time)) return undefined
  const ref = { id, number: Number(number), time, revision: Number(revision) }
  return snapshotName(ref) === name ? ref : undefined
}

export function packName(pack: string): string {
  return `packs/${pack}.pack`
}

export function isPackName(name: string): boolean {
  return PACK_NAME.test(name)
}

export function newMergedPackName(tableBytes: number): string {
  return packName(`merged-${longRandomId()}-${tableBytes}`)
}

/** The length of a merged pack's table. Undefined for any other file. */
export function tableBytesOf(name: string): number | undefined {
  const match = MERGED_PACK_NAME.exec(name)
  return match ? Number(match[1]) : undefined
}

/** Many snapshots depend on a layer, so it is kept twice. */
export function layerNames(id: string): [string, string] {
  return [`snapshots/${id}.a.layer`, `snapshots/${id}.b.layer`]
}

export function isLayerName(name: string): boolean {
  return LAYER_NAME.test(name)
}

export function newLedgerName(number: number): string {
  return `snapshots/${padded(number)}-${randomId()}.ledger`
}

/** Undefined for a file that is no ledger. */
export function ledgerNumberOf(name: string): number | undefined {
  const match = LEDGER_NAME.exec(name)
  return match ? Number(match[1]) : undefined
}

export function isUnfinishedName(name: string): boolean {
  return UNFINISHED_NAME.test(name)
}
