// The places where DSH and its desktop apps keep their homes.
import { homedir } from 'node:os'
import { join } from 'node:path'
import { msg } from '../../messages/message.js'
import { attempt } from '../../system/errors.js'
import type { Reporter } from '../../system/job.js'
import { futureRealFolder } from '../../system/paths.js'
import { shellWord } from '../../system/words.js'
import { holdsSessions, resolveRoot, type RootOptions } from '../layout.js'

/** Where Electron keeps the data of apps. */
function appDataFolder(env: NodeJS.ProcessEnv, home: string): string {
  if (process.platform === 'win32') return env.APPDATA || join(home, 'AppData', 'Roaming')
  if (process.platform === 'darwin') return join(home, 'Library', 'Application Support')
  return env.XDG_CONFIG_HOME || join(home, '.config')
}

/** `~/.dsh` counts even if `DSH_HOME` names another, since an app that is not started from a shell never sees that. */
export function knownHomes(env = process.env, home = homedir()): string[] {
  return [join(home, '.dsh'), join(home, '.dsh-community'), join(appDataFolder(env, home), 'dsh-desktop', 'harness')]
}

/** Says where else there are sessions, unless the user named the root. Call it first, so that a failure says it too. */
export function noteOtherHomes({ root }: RootOptions, report: Reporter): void {
  if (root !== undefined) return
  const used = resolveRoot(undefined)
  const seen = new Set([futureRealFolder(used)])
  for (const home of knownHomes()) {
    const real = futureRealFolder(home)
    if (!seen.has(real) && attempt(() => holdsSessions(home)))
      report.notes.push(msg('dsh.other-home', { home, used, argument: shellWord(home) }))
    seen.add(real)
  }
}
