/** What was checked of one path. */
export interface Checked {
  path: string
  kind: 'archive' | 'repository' | 'logs'
  /** An archive's entries, a repository's packs and snapshots, or logs. */
  files: number
  /** Bytes read. */
  size: number
}
