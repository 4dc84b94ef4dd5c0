// Logs that decode, and whose events DSH refuses.
import type { DshVersion } from '../../dsh/dsh-version.js'
import { causeOf, LAST_STRICT_VERSION, type Refusal } from '../../dsh/events/reader.js'
import type { Log } from '../../dsh/log/log.js'
import { msg, sentences } from '../../messages/message.js'
import { hasOldDescriptor, mendLog } from '../../session/mend/mend-log.js'
import { fillSubagentRows } from '../../session/mend/subagent-rows.js'
import type { Examination } from './examination.js'
import type { Symptom } from './finding.js'
import type { Generation } from './settle.js'

/** A generation, and the DSH that will read it. */
interface Reading {
  generation: Generation
  dsh: DshVersion
}

/** Gives the generation a mended log, and keeps a copy of its file. */
export async function mendInPlace(exam: Examination, generation: Generation, log: Log): Promise<void> {
  exam.groups.push({ steps: await exam.quarantine(generation.file.path) })
  Object.assign(generation, { log, isMended: true, isRewritten: true })
}

/** Without --deep, an old log is read through if a repair is asked for, or if its start shows that 0.2 refuses it. */
async function isReadThrough({ options }: Examination, { generation: { log }, dsh }: Reading): Promise<boolean> {
  if (options.deep || options.ignoreEvent?.length) return true
  if (dsh === '0.1' || log.version > LAST_STRICT_VERSION) return false
  return options.fix === true || options.upgrade === true || hasOldDescriptor(log)
}

function codeOf({ rule }: Refusal, { generation, dsh }: Reading): string {
  if (rule === 'media-type') return rule
  if (dsh === '0.2' && generation.log.version <= LAST_STRICT_VERSION) return 'refused-upgrade'
  return rule === 'unknown-event' ? rule : 'refused-event'
}

/** The unknown types that DSH would have to pass over, if that mends the log. */
async function typesToIgnore(exam: Examination, { generation, dsh }: Reading): Promise<string[]> {
  const types = new Set<string>()
  function mayIgnore(type: string): boolean {
    types.add(type)
    return true
  }
  return (await mendLog(generation.log, { dsh, findImage: exam.events.findImage, mayIgnore })) ? [...types] : []
}

async function reportUnmended(exam: Examination, reading: Reading, symptom: Symptom): Promise<void> {
  const types = await typesToIgnore(exam, reading)
  if (types.length > 0) {
    const command = exam.command('doctor', '--deep', '--fix', ...types.flatMap((type) => ['--ignore-event', type]))
    return exam.unrepairable({ ...symptom, fix: msg('events.fix-by-ignoring', { types }), choices: [command] })
  }
  const mayOpenIn01 = reading.dsh === '0.2' && reading.generation.log.version === 0
  const restore = exam.restoreAdvice(reading.generation.log.header.id)
  exam.unrepairable({ ...symptom, fix: mayOpenIn01 ? sentences(msg('events.fix-with-01'), restore) : restore })
}

/** Returns the mended copy, if it is a generation of its own. */
async function mendOrReport(exam: Examination, reading: Reading, refusal: Refusal): Promise<Generation | undefined> {
  const { generation, dsh } = reading
  const { file, log } = generation
  const symptom: Symptom = {
    code: codeOf(refusal, reading),
    severity: dsh === exam.dsh ? 'loses-session' : 'cosmetic',
    session: log.header.id,
    path: file.path,
    message: msg('events.refused', { dsh, path: file.path, cause: causeOf(refusal) }),
  }
  function mayIgnore(type: string): boolean {
    const isChosen = exam.options.ignoreEvent?.includes(type) === true
    if (isChosen) exam.events.ignored.add(type)
    return isChosen
  }
  const mended = await mendLog(log, { dsh, findImage: exam.events.findImage, mayIgnore })
  if (!mended) {
    await reportUnmended(exam, reading, symptom)
    return undefined
  }
  const isBeside = mended.version !== log.version
  exam.repairable({ ...symptom, fix: msg(isBeside ? 'events.fix-beside' : 'events.fix-in-place') })
  if (isBeside) return { file, log: mended, isMended: true }
  await mendInPlace(exam, generation, mended)
  return undefined
}

export interface EventCheck {
  /** Lowest first. */
  generations: Generation[]
  /** The one that this home's DSH reads. */
  read: Generation
  /** Whether to mend for 0.2 now, on a home of 0.1. */
  mendsAhead: boolean
}

/** Returns the generation that a repair adds, if any. */
export async function checkEvents(exam: Examination, check: EventCheck): Promise<Generation | undefined> {
  const { generations, read, mendsAhead } = check
  const top = generations.at(-1) ?? read
  const readings: Reading[] = []
  if (exam.dsh === '0.1' && read.log.version === 0) readings.push({ generation: read, dsh: '0.1' })
  if (exam.dsh === '0.2' || top.log.version <= LAST_STRICT_VERSION) readings.push({ generation: top, dsh: '0.2' })
  for (const reading of readings) {
    if (!(await isReadThrough(exam, reading))) continue
    const refusal = (await exam.events.refusalsIn(reading.generation.log))[reading.dsh]
    if (!refusal) continue
    if (reading.dsh !== exam.dsh && !mendsAhead) exam.events.refusedAfterUpgrade.push(read.log.header.id)
    else {
      const added = await mendOrReport(exam, reading, refusal)
      if (added) return added
    }
  }
  return undefined
}

export async function checkSubagentRows(exam: Examination, parent: Generation): Promise<void> {
  const { file, log } = parent
  const filled = await fillSubagentRows(log, exam.events.subagentsOf(log))
  if (!filled) return
  const { ids } = filled
  exam.repairable({
    code: 'hidden-subagent',
    severity: 'loses-session',
    session: log.header.id,
    path: file.path,
    message: msg('events.hidden-subagents', { path: file.path, count: ids.length, ids }),
    fix: msg('events.fix-in-place'),
  })
  await mendInPlace(exam, parent, filled.log)
}

export function noteUpgrade(exam: Examination): void {
  const { dsh, events, findings, options, job } = exam
  const command = exam.command('doctor', '--fix', '--upgrade')
  const [example] = events.refusedAfterUpgrade.toSorted()
  if (example)
    job.notes.push(msg('events.before-upgrade', { count: events.refusedAfterUpgrade.length, example, command }))
  const isMendedAhead = findings.some(({ code, repairable }) => code === 'refused-upgrade' && repairable)
  if (dsh === '0.1' && options.fix && isMendedAhead) job.notes.push(msg('events.mended-ahead', { command }))
}
