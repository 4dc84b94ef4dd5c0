// Whatever is unreadable, missing, late or not understood stops all deletion.
import { msg, sentences, type Text } from '../../../messages/message.js'
import { isUnfinishedName, parseSnapshotName } from '../../../sources/repository/format/names.js'
import type { Origin } from '../../../sources/repository/format/origin.js'
import { distinctFaults, type Packs } from '../../../sources/repository/format/packs.js'
import type { Problem } from '../../../system/job.js'
import { gapsAmong, type Ledger, type Numbers } from './ledger.js'
import type { Survey, Verdict } from './survey.js'

const STOPS = msg('prune.nothing-deleted')
const MAY_BE_LATE = msg('prune.may-be-late')

export async function findDoubts(survey: Survey, packs: Packs, ledger: Ledger): Promise<Problem[]> {
  const { origin } = packs
  const snapshotFaults = survey.verdicts.flatMap(({ fault }) => fault ?? [])
  const tableFaults = await packs.loadTables()
  const unreadable = [...ledger.faults, ...tableFaults.filter(({ kind }) => kind !== 'damaged')]
  const absent = distinctFaults((await packs.absent([...survey.kept.ranges.values()])).values())
  return [
    ...distinctFaults(snapshotFaults).map((fault) => {
      const advice = fault.kind === 'unreadable' ? '' : adviceOnBroken(survey.verdicts, fault.name, origin)
      return origin.problemOf(fault, sentences(STOPS, advice))
    }),
    ...unreadable.map((fault) => origin.problemOf(fault, STOPS)),
    ...absent
      .filter(({ name }) => !ledger.hasWaitedFor(`absent ${name}`))
      .map((fault) => origin.problemOf(fault, MAY_BE_LATE)),
    ...missingSnapshots(survey, ledger).map((numbers) => missingSnapshot(numbers, origin)),
    ...[...origin.files.keys()].filter(isStrangeSnapshot).map((name) => strangeSnapshot(name, origin)),
  ]
}

function adviceOnBroken(verdicts: Verdict[], name: string, origin: Origin): Text {
  const ids = verdicts.filter(({ fault }) => fault?.name === name).map(({ ref }) => ref.id)
  return msg('prune.delete-broken', { ids, location: origin.location })
}

function runsOf(verdicts: Verdict[]): Numbers[] {
  return verdicts.map(({ ref }) => [ref.number, ref.number])
}

function lastNumberOf({ verdicts }: Survey): number {
  return verdicts.at(-1)?.ref.number ?? 0
}

/** Snapshots are numbered without a gap, so one that no prune removed can be missed. */
function missingSnapshots(survey: Survey, ledger: Ledger): Numbers[] {
  const accountedFor: Numbers[] = [...runsOf(survey.verdicts), ...ledger.gone, [0, survey.lastOfFormat1]]
  return gapsAmong(accountedFor, lastNumberOf(survey)).filter(
    (numbers) => !ledger.hasWaitedFor(`snapshots ${numbers.join('-')}`),
  )
}

/** The numbers that the next prune need not miss. A broken snapshot is among them, since the user may delete it. */
export function goneAfter(survey: Survey, ledger: Ledger): Numbers[] {
  const staying = survey.verdicts.filter(({ reasons, fault }) =>
    fault ? fault.kind === 'unreadable' : reasons.length > 0,
  )
  return gapsAmong([...runsOf(staying), ...missingSnapshots(survey, ledger)], lastNumberOf(survey))
}

export function describeMissing([first, last]: Numbers, { location }: Origin): Text {
  const which = first === last ? first : `${first}-${last}`
  return msg('prune.missing', { which, count: last - first + 1, location })
}

function missingSnapshot(numbers: Numbers, origin: Origin): Problem {
  const message = sentences(describeMissing(numbers, origin), MAY_BE_LATE)
  return { code: 'missing-snapshot', path: origin.pathOf('snapshots'), message }
}

/** Such as a sync tool's conflicted copy, or its placeholder for a file that it has not fetched. */
function isStrangeSnapshot(name: string): boolean {
  return name.includes('.snapshot') && !parseSnapshotName(name) && !isUnfinishedName(name)
}

function strangeSnapshot(name: string, origin: Origin): Problem {
  const message = msg('prune.strange-file', { location: origin.location, name })
  return { code: 'unknown-file', path: origin.pathOf(name), message }
}
