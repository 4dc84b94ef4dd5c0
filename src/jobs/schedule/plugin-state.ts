// How the plugin's backup of a root is doing. It lies beside the records of nightly jobs, and is reported with them.
import fs from 'node:fs'
import { join } from 'node:path'
import * as z from 'zod/mini'
import { msg, sentences } from '../../messages/message.js'
import { storedText } from '../../messages/stored.js'
import { attempt } from '../../system/errors.js'
import type { Problem } from '../../system/job.js'
import { jsonBytes, parseJson } from '../../system/json.js'
import { listIfReadable } from '../../system/read.js'
import { idOfRoot, stateFolder } from '../../system/state-folder.js'
import { saveFile } from '../../system/write.js'

const SUFFIX = '.plugin.json'

const stateSchema = z.object({
  root: z.string(),
  /** A file of the installed plugin. Once it has gone, so has the plugin. */
  program: z.string(),
  isOff: z.optional(z.boolean()),
  backedUpAt: z.optional(z.number()),
  /** Why the last run made no backup, and since when that has been so. */
  failure: z.optional(z.object({ since: z.number(), exitStatus: z.int(), message: storedText })),
  problems: z.array(z.object({ code: z.string(), message: storedText, session: z.optional(z.string()) })),
  /** How many sessions wait for the next start, and how many for a project folder. */
  heldBack: z.int(),
  unplaced: z.int(),
})
export type PluginState = z.infer<typeof stateSchema>

function pathOf(root: string): string {
  return join(stateFolder(), idOfRoot(root) + SUFFIX)
}

function readState(path: string): PluginState | undefined {
  return attempt(() => parseJson(stateSchema, fs.readFileSync(path)).value)
}

export function readPluginState(root: string): PluginState | undefined {
  return readState(pathOf(root))
}

export function savePluginState(state: PluginState): Promise<void> {
  return saveFile(pathOf(state.root), jsonBytes(state, 2))
}

/** Of each root whose plugin is installed and switched on. */
export function activePlugins(): PluginState[] {
  const names = listIfReadable(stateFolder()).filter(({ name }) => name.endsWith(SUFFIX))
  const states = names.flatMap(({ name }) => readState(join(stateFolder(), name)) ?? [])
  return states.filter(({ isOff, program }) => !isOff && fs.existsSync(program))
}

export function pluginProblems({ root, failure, problems }: PluginState): Problem[] {
  if (!failure && problems.length === 0) return []
  const reason = failure?.message ?? sentences(...problems.map(({ message }) => message))
  const message = msg('plugin.reminder', { root, status: failure?.exitStatus ?? 3, reason })
  return [{ code: 'plugin-failed', path: root, message }]
}
