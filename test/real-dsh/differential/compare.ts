import fs from 'node:fs'
import { join } from 'node:path'
import { doctor } from '../../../src/index.js'
import { folder as makeFolder, makeScratch, remove } from '../../support/files.js'
import { DSH_01 } from '../../support/real-dsh.js'
import { type Case, makeCase, readRecording, writeHome } from './cases.js'
import { judge } from './judge.js'

async function recordingBy({ dsh, version }, folder: string) {
  const root = join(folder, `recorded-by-${version}`)
  if (!fs.existsSync(root)) await dsh('record', root, join(folder, `项目 ${version}`))
  return readRecording(root)
}

/** The first finding by which the case's session is lost. */
async function lossIn(version: string, each: Case) {
  const root = writeHome(makeScratch(), version, [each])
  const { findings } = await doctor({ root, deep: true })
  remove(root)
  return findings.find(
    ({ severity, session = each.id }) => severity === 'stops-dsh' || (severity !== 'cosmetic' && session === each.id),
  )
}

/** Puts the cases of a seed to DSH and to `doctor --deep`. 0.2 gets the logs of both versions. */
export async function compare(dsh, { seed, count, folder }: { seed: string; count: number; folder: string }) {
  const recordings = []
  for (const recorder of new Set([DSH_01, dsh])) recordings.push(await recordingBy(recorder, folder))
  const cases = []
  for (let index = 0; index < count; index++) cases.push(await makeCase(recordings, seed, index))
  const verdicts = await judge(dsh, cases, makeFolder(join(folder, 'verdicts')))

  const result = { lost: verdicts.filter(Boolean).length, misses: [], falseAlarms: [] }
  for (const [at, each] of cases.entries()) {
    const loss = await lossIn(dsh.version, each)
    if (verdicts[at] && !loss) result.misses.push(`${each.name} => ${verdicts[at]}`)
    if (!verdicts[at] && loss) result.falseAlarms.push(`${each.name} => ${loss.message}`)
  }
  return result
}
