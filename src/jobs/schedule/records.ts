// What dsh-pack remembers about its nightly jobs and their last runs, outside every root.
import fs from 'node:fs'
import { join } from 'node:path'
import * as z from 'zod/mini'
import { exitStatusOf, PackError } from '../../system/errors.js'
import type { Report } from '../../system/job.js'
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

const runSchema = z.object({ finishedAt: z.number(), exitStatus: z.int(), messages: z.array(z.string()) })
export type Run = z.infer<typeof runSchema>

export function recordPath(name: string, kind: 'schedule' | 'run'): string {
  return join(stateFolder(), `${name}.${kind}.json`)
}

function readRecord<Schema extends z.ZodMiniType>(schema: Schema, path: string): z.infer<Schema> | undefined {
  const bytes = unlessMissing(() => fs.readFileSync(path))
  const parsed = bytes && parseJson(schema, bytes)
  if (parsed?.fault)
    throw new PackError(
      'scheduler',
      `${path} is damaged: ${parsed.fault}.`,
      'Delete it, and run `dsh-pack schedule install` again.',
    )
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

/** Writes how a run ended to a file, whichever way that is. */
export async function recordingRun<Result extends Report>(path: string, run: Promise<Result>): Promise<Result> {
  const save = (exitStatus: number, messages: string[]): Promise<void> =>
    saveFile(resolveTyped(path), jsonBytes({ finishedAt: Date.now(), exitStatus, messages } satisfies Run, 2))
  const result = await run.catch(async (error: PackError) => {
    await save(error.exitStatus, [error.message])
    throw error
  })
  await save(
    exitStatusOf(result),
    result.problems.map(({ message }) => message),
  )
  return result
}
