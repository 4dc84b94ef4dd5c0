// The programs that a nightly job runs, by paths that will still be there on a later night.
import module from 'node:module'
import { delimiter, dirname, join, resolve } from 'node:path'
import { msg } from '../../messages/message.js'
import { missingRclone, rcloneProgram } from '../../sources/repository/stores/rclone.js'
import { PackError } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { statOf } from '../../system/read.js'

/** Homebrew deletes PREFIX/Cellar/FORMULA/VERSION after an upgrade, and keeps PREFIX/opt/FORMULA pointing at the new one. */
export function lastingNodePath(running = process.execPath): string {
  const linked = running.replace(/\/Cellar\/([^/]+)\/[^/]+\/bin\/node$/, '/opt/$1/bin/node')
  return statOf(linked) ? linked : running
}

/** A scheduler has a bare PATH and none of the shell's variables. */
export function rcloneFlags(repository: string, job: Job): string[] {
  const { PATH = '', RCLONE_CONFIG } = process.env
  const name = rcloneProgram()
  const program = PATH.split(delimiter)
    .flatMap((folder) => [resolve(folder, name), resolve(folder, `${name}.exe`)])
    .find((path) => statOf(path)?.isFile())
  if (!program) throw missingRclone(repository)
  if (Object.keys(process.env).some((key) => key.startsWith('RCLONE_CONFIG_')))
    job.notes.push(msg('schedule.rclone-variables'))
  return ['--rclone', program, ...(RCLONE_CONFIG ? ['--rclone-config', resolve(RCLONE_CONFIG)] : [])]
}

export function launcherPath(): string {
  const launcher = join(
    dirname(module.createRequire(import.meta.url).resolve('dsh-pack/package.json')),
    'bin',
    'dsh-pack.cjs',
  )
  if (!/[\\/]_npx[\\/]/.test(launcher)) return launcher
  throw new PackError('scheduler', msg('schedule.npx'))
}
