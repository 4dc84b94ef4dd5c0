import { logFormatAt, REGISTRY, slugOf } from '../dsh/layout.js'
import type { Root } from '../dsh/root.js'
import { logFaults, type LogPlace, stopsDsh } from '../dsh/rules.js'
import { parseRegistry, registryFaults } from '../dsh/storage/registry.js'
import { msg, type Text } from '../messages/message.js'
import { collect } from '../system/chunks.js'
import { flatten } from '../system/collections.js'
import { PackError } from '../system/errors.js'
import { nameOfKind, type Plan } from './plan.js'
import { slugClashes } from './slug-clashes.js'

function refuseSlugClash(root: string, written: LogPlace[]): void {
  const clashOf = slugClashes(root)
  for (const { header } of written) {
    const folder = header && clashOf(header.cwd)
    if (!folder) continue
    throw new PackError(
      'letter-case',
      msg('changes.letter-case', { cwd: header.cwd ?? '', root, folder, slug: slugOf(header.cwd) }),
    )
  }
}

/** Holds a plan's result to the rules that `doctor` checks, and refuses one that adds a fault that stops DSH. */
export async function checkPlan({ path: root, logs }: Root, { kind, groups }: Plan): Promise<void> {
  const steps = flatten(groups, (group) => group.steps)
  const touched = new Set(steps.map(({ path }) => path))
  const written: LogPlace[] = []
  for (const { path, header, content } of steps) {
    const format = content && logFormatAt(path)
    const fault = header ? undefined : ({ code: 'no-header', cause: '' } as const)
    if (format) written.push({ path, version: format.version, compressed: format.compressed, header, fault })
  }
  refuseSlugClash(root, written)
  const key = ({ code, log }: { code: string; log: LogPlace }): string => `${code} ${log.path}`
  const remaining = logFaults(root, [...logs.filter(({ path }) => !touched.has(path)), ...written]).filter(stopsDsh)
  const known = new Set(remaining.length > 0 ? logFaults(root, logs).map(key) : [])
  const faults: Text[] = remaining
    .filter((fault) => !known.has(key(fault)))
    .map(({ log, cause }) => msg('common.at', { path: log.path, reason: cause }))

  if (touched.size < steps.length) faults.push(msg('changes.two-steps'))

  const content = steps.find(({ path }) => path === REGISTRY)?.content
  const registry = content && parseRegistry(await collect(content()))
  if (registry)
    faults.push(
      ...(registry.value ? registryFaults(registry.value) : [registry.fault]).map((cause) =>
        msg('common.at', { path: REGISTRY, reason: cause }),
      ),
    )
  const [reason] = faults
  if (reason) throw new PackError('unsafe-plan', msg('changes.unsafe', { kind: nameOfKind(kind), root, reason }))
}
