import { isSubagent } from '../../dsh/log/header.js'
import type { Log } from '../../dsh/log/log.js'
import { presetOf, Presets } from '../../dsh/presets.js'
import { marksOf, type Registry } from '../../dsh/storage/registry.js'
import type { Examination } from './examination.js'
import type { CheckedSession } from './session.js'

/** A log may have chosen another preset than its header's. Without `deep`, it is read only if that one is missing. */
export async function checkPresets(
  exam: Examination,
  sessions: CheckedSession[],
  registry: Registry | undefined,
): Promise<void> {
  const presets = new Presets(exam.state)
  const marks = registry && marksOf(registry)
  const missingFrom = (log: Log): string | undefined => {
    const preset = presetOf(log)
    return preset === undefined || presets.has(preset) ? undefined : preset
  }
  for (const { header, read } of sessions) {
    if (isSubagent(header) || missingFrom(read.log) === undefined) continue
    await read.log.facts()
    await exam.job.advance()
    const preset = missingFrom(read.log)
    if (preset === undefined) continue
    exam.unrepairable({
      code: 'missing-preset',
      severity: marks?.get(header.id) === 'archived' ? 'cosmetic' : 'loses-session',
      session: header.id,
      message: presets.lackOf(preset, [header.id]),
      fix: presets.wayOut(preset),
    })
  }
}
