// What is remembered about a root's set-up: the user's choices, and what the last search for secrets found.
import { join } from 'node:path'
import * as z from 'zod/mini'
import { msg } from '../../messages/message.js'
import { attempt, reasonOf } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { isSameJson, jsonBytes, parseJson } from '../../system/json.js'
import { readWhole } from '../../system/read.js'
import { idOfRoot, stateFolder } from '../../system/state-folder.js'
import { saveFile } from '../../system/write.js'

/** `default` takes an exclusion back. */
const choiceSchema = z.enum(['include', 'exclude', 'default'])
const scanSchema = z.object({ fingerprint: z.string(), kinds: z.array(z.string()) })

const memorySchema = z.object({
  choices: z.array(z.tuple([z.string(), choiceSchema])),
  /** The scans hold only for the rules and the credentials that they were made with. */
  scannedWith: z.string(),
  scans: z.array(z.tuple([z.string(), scanSchema])),
})

export type Choice = z.infer<typeof choiceSchema>
export type Scan = z.infer<typeof scanSchema>
export type SetupMemory = z.infer<typeof memorySchema>

const NOTHING: SetupMemory = { choices: [], scannedWith: '', scans: [] }

function pathOf(root: string): string {
  return join(stateFolder(), 'setup', `${idOfRoot(root)}.json`)
}

export function recallSetup(root: string): SetupMemory {
  const bytes = attempt(() => readWhole(pathOf(root)))
  return (bytes && parseJson(memorySchema, bytes).value) ?? NOTHING
}

/** Failing to keep a scan costs only time. Failing to keep a choice is a problem. */
export async function rememberSetup(root: string, before: SetupMemory, memory: SetupMemory, job: Job): Promise<void> {
  const isEmpty = memory.choices.length === 0 && memory.scans.length === 0
  if (isEmpty || isSameJson(before, memory)) return
  try {
    await saveFile(pathOf(root), jsonBytes(memory))
  } catch (error) {
    if (isSameJson(before.choices, memory.choices)) return
    job.problems.push({ code: 'file-system', message: msg('setup.not-remembered', { reason: reasonOf(error) }) })
  }
}
