import { AGGREGATE_CACHE, inRoot, REGISTRY } from '../../dsh/layout.js'
import type { LogFile } from '../../dsh/log-file.js'
import type { Log } from '../../dsh/log/log.js'
import type { Root } from '../../dsh/root.js'
import type { LogFault } from '../../dsh/rules.js'
import { emptyRegistry, isOfLaterVersion, type Registry, registryFaults } from '../../dsh/storage/registry.js'
import { badStorage } from '../../dsh/storage/storage-file.js'
import { msg } from '../../messages/message.js'
import { groupFiles, idOfFile } from '../../session/group.js'
import { PackError } from '../../system/errors.js'

/** A root whose storages are sound enough to merge into. */
export interface Target {
  state: Root
  registry: Registry
  sessions: Map<string, (Log & LogFile)[]>
  /** By the session that they seem to belong to. */
  strays: Map<string, LogFault<LogFile>[]>
}

export function targetOf(state: Root): Target {
  const { path: root, logs, registry: file, cache } = state
  const fault = file.fault ?? (file.value && registryFaults(file.value)[0])
  if (file.fault && isOfLaterVersion(file))
    throw new PackError('unknown-format', msg('restore.later-dsh', { path: inRoot(root, REGISTRY) }))
  if (fault) throw badStorage(root, REGISTRY, fault)
  if (cache.aggregate.fault) throw badStorage(root, AGGREGATE_CACHE, cache.aggregate.fault)

  // DSH groups the sessions of a root that is not initialized at its next start, and never afterwards.
  const registry = file.value ?? emptyRegistry(logs.length === 0)
  const { sessions, strays } = groupFiles(state)
  return { state, registry, sessions, strays: Map.groupBy(strays, ({ log }) => idOfFile(log)) }
}
