import { homedir } from 'node:os'
import { join } from 'node:path'

/** Where dsh-pack remembers things for this user, outside every root. Losing it costs time, never data. */
export function stateFolder(): string {
  const { LOCALAPPDATA, XDG_STATE_HOME } = process.env
  const base = process.platform === 'win32' ? LOCALAPPDATA : XDG_STATE_HOME
  return join(base || join(homedir(), '.local', 'state'), 'dsh-pack')
}
