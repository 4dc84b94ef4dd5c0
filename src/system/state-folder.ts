import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { textChecksum } from './checksum.js'
import { foldCase, futureRealFolder } from './paths.js'
import { saveFile } from './write.js'

/** Where dsh-pack remembers things for this user, outside every root. Losing it costs time, never data. */
export function stateFolder(): string {
  const { LOCALAPPDATA, XDG_STATE_HOME } = process.env
  const base = process.platform === 'win32' ? LOCALAPPDATA : XDG_STATE_HOME
  return join(base || join(homedir(), '.local', 'state'), 'dsh-pack')
}

/** Names what is remembered about a root. */
export function idOfRoot(root: string): string {
  return textChecksum(foldCase(futureRealFolder(root)))
}

/** True once for each name, so that a note need not be repeated. If that cannot be remembered, it stays true. */
export async function isFirstTime(name: string): Promise<boolean> {
  const mark = join(stateFolder(), `${name}.seen`)
  if (existsSync(mark)) return false
  await saveFile(mark, Buffer.alloc(0)).catch(() => {})
  return true
}
