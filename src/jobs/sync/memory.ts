// What sync remembers about a root in the state folder. Losing it costs time, and the arguments have to be given again.
import fs from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import * as z from 'zod/mini'
import { msg } from '../../messages/message.js'
import { storedText } from '../../messages/stored.js'
import { attempt, messageOf } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { jsonBytes, parseJson } from '../../system/json.js'
import { idOfRoot, stateFolder } from '../../system/state-folder.js'
import { saveFile } from '../../system/write.js'

const mappings = z.array(z.object({ from: z.string(), to: z.string() }))

const problemSchema = z.object({
  code: z.string(),
  message: storedText,
  session: z.optional(z.string()),
  path: z.optional(z.string()),
  offset: z.optional(z.number()),
})

const memorySchema = z.partial(
  z.object({
    repository: z.string(),
    /** From `--map`. */
    map: mappings,
    /** Folders that the user gave when asked, and those for which they gave none. */
    answers: mappings,
    declined: z.array(z.string()),
    /** Stands for the root and its folder of the repository, just after a sync's snapshot. */
    published: z.string(),
    /** The files that this snapshot met and that no other machine gets from it. */
    damage: z.array(problemSchema),
    /** Stands for the root and the whole repository, at a time when nothing was left to do. */
    idle: z.string(),
  }),
)
export type Memory = z.infer<typeof memorySchema>

const settledSchema = z.array(z.string())

function pathOf(root: string, name: string): string {
  return join(stateFolder(), 'sync', idOfRoot(root), name)
}

function read<Value>(schema: z.ZodMiniType<Value>, path: string): Value | undefined {
  return attempt(() => parseJson(schema, fs.readFileSync(path)).value)
}

async function save(path: string, bytes: Buffer, job: Job): Promise<void> {
  if (attempt(() => fs.readFileSync(path).equals(bytes))) return
  try {
    await saveFile(path, bytes)
  } catch (error) {
    job.notes.push(msg('sync.not-remembered', { reason: messageOf(error) }))
  }
}

export function readMemory(root: string): Memory {
  return read(memorySchema, pathOf(root, 'memory.json')) ?? {}
}

/** `saveMemory` stores only the fields that have changed, since the plugin and the command line may sync at once. */
export function openMemory(root: string, job: Job): { memory: Memory; saveMemory: () => Promise<void> } {
  const memory = readMemory(root)
  let saved: Record<string, unknown> = structuredClone(memory)
  function saveMemory(): Promise<void> {
    const changed = Object.entries(memory).filter(([field, value]) => !isDeepStrictEqual(value, saved[field]))
    saved = structuredClone(memory)
    const merged = { ...readMemory(root), ...Object.fromEntries(changed) }
    return save(pathOf(root, 'memory.json'), jsonBytes(merged, 2), job)
  }
  return { memory, saveMemory }
}

/** Each stands for another machine's copy of a family and the copy here, which have been merged. */
export function readSettled(root: string): Set<string> {
  return new Set(read(settledSchema, pathOf(root, 'settled.json')))
}

export function saveSettled(root: string, settled: string[], job: Job): Promise<void> {
  return save(pathOf(root, 'settled.json'), jsonBytes(settled.toSorted()), job)
}
