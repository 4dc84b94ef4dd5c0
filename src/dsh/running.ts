import fs from 'node:fs'
import { isAbsolute } from 'node:path'
import { PackError } from '../system/errors.js'
import { expandHome, futureRealFolder } from '../system/paths.js'
import { statOf, unlessMissing } from '../system/read.js'
import { resolveRoot } from './layout.js'
import { type DshProcess, dshProcesses } from './processes.js'

function watchesFolder({ watches }: DshProcess, folder: string): boolean {
  const inode = watches && unlessMissing(() => fs.statSync(folder, { bigint: true }).ino)
  return inode !== undefined && watches!.has(inode.toString(16))
}

/** DSH watches its root from soon after its start. Until then, and on other systems, its environment has to tell. */
export function mayUseRoot(dsh: DshProcess, root: string): boolean {
  if (watchesFolder(dsh, root)) return true
  if (dsh.watches?.size) return !!dsh.env && usesRootByEnvironment(dsh.env, root) === true
  if (dsh.env) return usesRootByEnvironment(dsh.env, root) ?? true
  // Another user's DSH cannot enter a private root.
  const owner = dsh.watches && statOf(`/proc/${dsh.pid}`)?.uid
  return !dsh.watches || (owner !== undefined && (owner === 0 || owner === (statOf(root)?.uid ?? process.getuid?.())))
}

function usesRootByEnvironment({ DSH_HOME, HOME }: NodeJS.ProcessEnv, root: string): boolean | undefined {
  const named = DSH_HOME?.trim() ? expandHome(DSH_HOME, HOME) : undefined
  if (named !== undefined && !isAbsolute(named)) return undefined
  return futureRealFolder(resolveRoot(named, {}, HOME)) === futureRealFolder(root)
}

/** DSH rewrites its storages whole from memory, and appends to logs by offset, so it would undo or corrupt a change. */
export async function refuseRunningDsh(root: string): Promise<void> {
  const dsh = (await dshProcesses()).find((each) => each.pid !== process.pid && mayUseRoot(each, root))
  if (!dsh) return
  const isCertain = dsh.env !== undefined || watchesFolder(dsh, root)
  throw new PackError(
    'dsh-running',
    `DSH is running${isCertain ? '' : ', perhaps'} on ${root}: process ${dsh.pid} (${dsh.command.slice(0, 200)}).`,
    'Quit DSH, the desktop app in the tray included, and run this again. If it uses another root, add --force.',
  )
}
