// What dsh-pack remembers about its nightly jobs and their last runs, outside every root.
import fs from 'node:fs'
import { join } from 'node:path'
import * as z from 'zod/mini'
import { msg } from '../../messages/message.js'
import { storedText } from '../../messages/stored.js'
import { PackError } from '../../system/errors.js'
import { jsonBytes, parseJson } from '../../system/json.js'
import { resolveTyped } from '../../system/paths.js'
import { listFolder, unlessMissing } from '../../system/read.js'
import { stateFolder } from '../../system/state-folder.js'
import { removeFile, saveFile } from '../../system/write.js'
import { SCHEDULER_NAMES } from './scheduler.js'

const scheduleSchema = z.object({
  name: z.string().check(z.regex(/^[\w-]+$/)),
  scheduler: z.enum(SCHEDULER_NAMES),
  root: z.string(),
  repository: z.string(),
  /** Local time, as HH:MM. */
  at: z.string(),
  command: z.array(z.string()),
  installedAt: z.number(),
})
export type Schedule = z.infer<typeof scheduleSchema>

const runSchema = z.object({ finishedAt: z.number(), exitStatus: z.int(), messages: z.array(storedText) })
export type Run = z.infer<typeof runSchema>

export function recordPath(name: string, kind: 'schedule' | 'run'): string {
  return join(stateFolder(), `${name}.${kind}.json`)
}

function readRecord<Schema extends z.ZodMiniType>(schema: Schema, path: string): z.infer<Schema> | undefined {
  const bytes = unlessMissing(() => fs.readFileSync(path))
  const parsed = bytes && parseJson(schema, bytes)
  if (parsed?.fault) throw new PackError('scheduler', msg('schedule.bad-record', { path, reason: parsed.fault }))
  return parsed?.value
}

export function readSchedules(): Schedule[] {
  const names = listFolder(stateFolder()).filter(({ name }) => name.endsWith('.schedule.json'))
  return names.flatMap(({ name }) => readRecord(scheduleSchema, join(stateFolder(), name)) ?? [])
}

export function readLastRun(name: string): Run | undefined {
  return readRecord(runSchema, recordPath(name, 'run'))
}

export function saveSchedule(schedule: Schedule): Promise<void> {
  return saveFile(recordPath(schedule.name, 'schedule'), jsonBytes(schedule, 2))
}

export function forgetSchedule(name: string): void {
  for (const kind of ['schedule', 'run'] as const) removeFile(recordPath(name, kind))
}

export function saveRun(path: string, run: Run): Promise<void> {
  return saveFile(resolveTyped(path), jsonBytes(run, 2))
}
