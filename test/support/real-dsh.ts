import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest'
import { copy, makeScratch, remove } from './files.js'

const HARNESS = fileURLToPath(new URL('../real-dsh/harness/real-dsh', import.meta.url))

/** Runs the published DSH on a root; ../real-dsh/harness/README.md has the verbs. */
export function dsh(...args: string[]) {
  return new Promise<ReturnType<typeof JSON.parse>>((resolve, reject) =>
    execFile(HARNESS, args, (error, stdout, stderr) =>
      stdout ? resolve(JSON.parse(stdout)) : reject(new Error(`${error?.message}\n${stderr}`)),
    ),
  )
}

/** Every session, by id, after checking that DSH started and opened them all. */
export async function sessionsInDsh(root: string) {
  const { error, sessions } = await dsh('inspect', root)
  expect([error, sessions?.filter((session) => session.error)]).toEqual([undefined, []])
  return Object.fromEntries(sessions.map((session) => [session.id, session]))
}

export async function pwdOf(root: string, id: string) {
  return (await dsh('prompt', root, id, 'Where now? [run pwd]')).reply?.replace('Tool said: ', '').trim()
}

export async function serve(root: string) {
  const child = spawn(HARNESS, ['serve', root], { stdio: ['ignore', 'pipe', 'inherit'] })
  onTestFinished(async () => {
    child.kill()
    await once(child, 'close')
  })
  return JSON.parse(String((await once(child.stdout, 'data'))[0]))
}

/** Has DSH record two workspaces once for a test file. Recorded logs hold DSH's own prompts, so none is committed. */
export function recorded() {
  const recording = { base: '', sessions: [] }
  beforeAll(async () => {
    const base = (recording.base = makeScratch())
    recording.sessions = await dsh('record', join(base, 'root'), join(base, 'a', 'my project'), join(base, 'a', '项目'))
  })
  afterAll(() => remove(recording.base))
  return {
    projects: () => join(recording.base, 'a'),
    copyTo: (root: string) => copy(join(recording.base, 'root'), root),
    idOf: (kind: string, workspace = 'my project') =>
      recording.sessions.find((each) => each.kind === kind && each.cwd.endsWith(workspace)).id,
  }
}
