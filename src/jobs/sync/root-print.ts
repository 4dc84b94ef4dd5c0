// Shows whether a root has changed, without opening a log.
import fs from 'node:fs'
import { sep } from 'node:path'
import { inRoot, isPassingFile, REGISTRY, SESSIONS } from '../../dsh/layout.js'
import { Choices } from '../../sources/setup/choices.js'
import { findSetup } from '../../sources/setup/find-setup.js'
import { recallSetup } from '../../sources/setup/memory.js'
import { SYNC_LEDGER } from '../../sources/source.js'
import { Checksum } from '../../system/checksum.js'
import { attempt } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { fingerprintOf, readWhole, statOf } from '../../system/read.js'

export interface RootPrint {
  /** Changes with any session's files, the set-up, the registry and the ledger. */
  whole: string
  /** Of each session's files, by the name of its folder. */
  sessions: Map<string, string>
}

function namesIn(folder: string): string[] {
  return attempt(() => fs.readdirSync(folder)) ?? []
}

function printFolder(folder: string): string {
  let print = ''
  for (const name of namesIn(folder)) {
    const stats = isPassingFile(name) ? undefined : attempt(() => fs.statSync(folder + sep + name))
    if (stats) print += `${name} ${fingerprintOf(stats)}\n`
  }
  return print
}

export async function printRoot(root: string, job: Job): Promise<RootPrint> {
  const top = inRoot(root, SESSIONS)
  const sessions = new Map<string, string>()
  const lines: string[] = []
  for (const project of namesIn(top)) {
    for (const name of namesIn(top + sep + project)) {
      const print = printFolder(top + sep + project + sep + name)
      if (print === '') continue
      sessions.set(name, (sessions.get(name) ?? '') + print)
      lines.push(`${project}/${name}\n${print}`)
      if (job.isBreathDue) await job.advance()
    }
  }
  const setup = statOf(root) && (await findSetup(root, new Choices(recallSetup(root).choices), job))
  for (const { path, stats } of setup?.files ?? []) lines.push(`${path} ${fingerprintOf(stats)}\n`)
  const whole = new Checksum().update(Buffer.from(lines.join('')))
  // DSH writes its registry again even when nothing in it changes.
  for (const path of [REGISTRY, SYNC_LEDGER]) attempt(() => whole.update(readWhole(inRoot(root, path))))
  return { whole: whole.hex, sessions }
}
