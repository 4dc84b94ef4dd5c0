import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { describe, expect, it } from 'vitest'
import { put, RootBuilder } from '../../fixtures/root-builder.js'
import { checkPlan } from '../../src/changes/check-plan.js'
import { readHistory } from '../../src/changes/history-bound.js'
import { recover } from '../../src/changes/recover.js'
import { withRootLock } from '../../src/changes/root-lock.js'
import { readRoot } from '../../src/dsh/root.js'
import { doctor, listSessions, move, restore, undo } from '../../src/index.js'
import { Flusher } from '../../src/system/flush.js'
import { Job } from '../../src/system/job.js'
import { cliSignalledAt, wasKilled } from '../support/cli.js'
import { crashAt, FAULTS, withFault } from '../support/faults.js'
import { copy, editJson, folder, scratch, tree } from '../support/files.js'
import { needs } from '../support/platform.js'
import { type PowerCutOptions, recordPowerCuts } from '../support/power-cuts.js'
import {
  bodyOf,
  butRefusals,
  carry,
  expectStartable,
  exportAll,
  IMAGE,
  logOf,
  logsOf,
  registryOf,
  reheader,
  work,
} from '../support/roots.js'

/** Each job, and root B ready for it. The restore advances one session and adds another with an attachment. */
async function prepared(kind: 'restore' | 'move' | 'undo', { moreSessions = 0 } = {}) {
  const at = scratch()
  const [A, B, cwd] = [at('root-a'), at('root-b'), folder(at('project'))]
  const builder = new RootBuilder(A)
  const { id, path } = await builder.session({ cwd, title: 'Shared' })
  await reheader(A, path, { version: 4 })
  put(join(dirname(path), 'notes', 'plan.md'), 'a plugin wrote this')
  await carry(builder.save(), B)
  await work(A, id)
  const added = await builder.session({ cwd, title: 'Added', image: IMAGE })
  for (let count = 0; count < moreSessions; count++) await builder.session({ cwd })
  const source = await exportAll(builder.save())
  const to = folder(at('moved'))
  // Looking for a running DSH starts a program on Windows, which is too slow for hundreds of runs.
  const jobs = {
    restore: () => restore({ source, root: B, force: true }),
    move: () => move({ root: B, from: cwd, to, force: true }),
    undo: () => undo({ root: B, force: true }),
  }
  if (kind !== 'restore' && moreSessions > 0) await jobs.restore()
  if (kind === 'undo') await jobs.move()
  return { at, B, id, added, source, cwd, to, job: jobs[kind] }
}

describe.each(['restore', 'move', 'undo'] as const)('%s', (kind) => {
  it.each(FAULTS)(
    'leaves a root that DSH starts on after a %s at any file operation, and the next run completes',
    async (fault) => {
      const { at, B, job } = await prepared(kind)
      const start = tree(copy(B, at('start')))
      await job()
      const finished = tree(B)

      for (let nth = 1; ; nth++) {
        copy(at('start'), B)
        const { error, struck } = await withFault(fault, nth, job)
        if (!struck) return expect(nth).toBeGreaterThan(30)
        expect(error?.code).not.toBe('internal')
        await expectStartable(B)
        if (error && fault !== 'crash') expect(tree(B), `rolled back after operation ${nth}`).toEqual(start)
        // A job that reported success has only its clearing up left, which any writing command does.
        await (error ? job() : doctor({ root: B, fix: true, force: true }))
        expect(tree(B), `finished after operation ${nth}`).toEqual(finished)
      }
    },
  )
})

describe('after a power cut', () => {
  /** More files than are flushed one by one. */
  const MANY = { moreSessions: 33 }

  const undoable = (root: string) => readHistory(root).filter((entry) => entry.undoable).length

  /** What is wrong after each cut, once the next command has recovered. */
  async function faultsAfterCuts(kind: Parameters<typeof prepared>[0], size: object, options: PowerCutOptions) {
    const { at, B, job } = await prepared(kind, size)
    const start = tree(B)
    const cuts = await recordPowerCuts(at(), job, options)
    const finished = tree(B)
    const stillUndoable = undoable(B)
    expect(cuts.length).toBeGreaterThan(8)

    const faults = []
    for (const { label, isAfterSuccess, apply } of cuts) {
      apply()
      try {
        await expectStartable(B)
        if (isAfterSuccess) expect(tree(B), 'as reported').toMatchObject(finished)
        await withRootLock(B, () => recover(B, new Job()))
        if (!isAfterSuccess && isDeepStrictEqual(tree(B), start)) await job()
        expect(tree(B), 'finished').toEqual(finished)
        // The history must have outlasted the cut too.
        if (kind === 'undo') expect(undoable(B), 'left to undo').toEqual(stillUndoable)
        else {
          await undo({ root: B })
          expect(tree(B), 'undone').toEqual(start)
        }
      } catch (error) {
        faults.push(`${label}: ${error.message}`)
      }
    }
    return faults
  }

  describe.each(['restore', 'move', 'undo'] as const)('during %s', (kind) => {
    it('DSH starts, and nothing is lost or left over', async (test) => {
      needs(test, 'POSIX programs')
      expect(await faultsAfterCuts(kind, {}, { limit: 80 })).toEqual([])
    })

    it('the same holds when the whole disk is flushed at once', async (test) => {
      test.skip(new Flusher([tmpdir()], Infinity).eachFile, 'this disk is flushed file by file')
      const flushes = new Set<string>()
      const ignoreFlush = (what: string) => !flushes.add(what)
      expect(await faultsAfterCuts(kind, MANY, { limit: 12, ignoreFlush })).toEqual([])
      expect(flushes).toContain('sync -f')
    })
  })

  it.for([
    ['staged files', /\.new\.tmp$/, {}],
    ['the folders of sessions', /sessions.--.*--.[\w-]+$/, {}],
    ['the journal', /switching/, {}],
    ['the whole disk', /^sync -f$/, MANY],
  ] as const)('a restore that did not flush %s would be caught', async ([, skipped, size], test) => {
    needs(test, 'POSIX programs')
    test.skip(size === MANY && new Flusher([tmpdir()], Infinity).eachFile, 'this disk is flushed file by file')
    const ignoreFlush = (what: string) => skipped.test(what)
    expect(await faultsAfterCuts('restore', size, { limit: 12, ignoreFlush })).not.toEqual([])
  })

  it('an export has left the old archive or the new one, and the new one if it said so', async (test) => {
    needs(test, 'POSIX programs')
    const { at, id, source } = await prepared('restore')
    await work(at('root-a'), id)
    for (const output of [source, at('new', 'folder', 'first.dshpack')]) {
      const read = () => (fs.existsSync(output) ? fs.readFileSync(output, 'base64') : undefined)
      const before = read()
      const cuts = await recordPowerCuts(at(), () => exportAll(at('root-a'), output))
      const after = read()
      expect(after).not.toBe(before)
      for (const { label, isAfterSuccess, apply } of cuts) {
        apply()
        expect(isAfterSuccess ? [after] : [before, after], label).toContain(read())
      }
    }
  })
})

describe('when DSH runs between a crash and the next command', () => {
  const beforeRenameTo =
    (ending: string) =>
    (name: string, [, to]: unknown[]) =>
      name === 'renameSync' && String(to).endsWith(ending)

  it('never installs a stale log, and keeps what DSH wrote to the registry', async () => {
    const { at, B, id, added, job } = await prepared('restore')
    await crashAt(beforeRenameTo('.jsonl.zstd'), job)
    expect((await listSessions({ root: B })).notes).toEqual([expect.stringContaining('interrupted')])
    await work(B, id)
    editJson(at('root-b', 'storages/workspace.json'), ({ global }) => global.archivedSessionIds.push(id))
    const worked = fs.readFileSync(logOf(B, id))

    expect((await doctor({ root: B, fix: true })).notes.join()).toContain(`Session ${id} has changed since`)
    expect([
      fs.readFileSync(logOf(B, id)),
      registryOf(B).global.archivedSessionIds,
      logsOf(B, added.id).length,
    ]).toEqual([worked, [id], 1])
    expect(butRefusals((await doctor({ root: B, deep: true })).findings)).toEqual([])
  })

  it.each([
    ['worked on it', (B: string, id: string) => work(B, id)],
    ['migrated it', (B: string, id: string) => reheader(B, logOf(B, id), { version: 5 })],
  ])('moves a half-moved session afresh if DSH has %s', async (_, act) => {
    const { B, id, to, job } = await prepared('move')
    await crashAt((name, [from]) => name === 'renameSync' && String(from).endsWith('v4.jsonl.zstd'), job)
    await act(B, id)
    const [{ generations }] = (await listSessions({ root: B })).sessions
    const body = bodyOf(fs.readFileSync(logOf(B, id)))
    await job()
    expect((await listSessions({ root: B })).sessions).toMatchObject([{ cwd: to, generations: [0, ...generations] }])
    expect(bodyOf(fs.readFileSync(logOf(B, id)))).toEqual(body)
    expect(butRefusals((await doctor({ root: B, deep: true })).findings)).toEqual([])
  })
})

it('takes back only a killed restore when undo comes next', async () => {
  const { B, job } = await prepared('restore')
  const before = tree(B)
  await crashAt((name, [path]) => name === 'openSync' && String(path).includes('switching'), job)
  expect([(await undo({ root: B })).undone, tree(B)]).toEqual([null, before])
})

it('survives real kills', async () => {
  const { at, B, source, job } = await prepared('restore')
  copy(B, at('start'))
  await job()
  const finished = tree(B)
  for (const nth of [4, 20, 35, 50, 56, 60, 70]) {
    expect(wasKilled(cliSignalledAt(nth, ['restore', source, '--root', copy(at('start'), B)]))).toBe(true)
    await expectStartable(B)
    await job()
    expect(tree(B)).toEqual(finished)
  }
})

it('rolls back on Ctrl-C', async (test) => {
  needs(test, 'signals')
  const { B, source } = await prepared('restore')
  const start = tree(B)
  expect([cliSignalledAt(20, ['restore', source, '--root', B], 'SIGINT').status, tree(B)]).toEqual([130, start])
})

it('refuses a plan that would stop DSH', async () => {
  const { B, added } = await prepared('restore')
  const steps = [
    {
      path: `sessions/--elsewhere--/${added.id}/session.jsonl.zstd`,
      header: added.transcript.header,
      content: () => [],
    },
  ]
  await expect(
    checkPlan(await readRoot(B, new Job()), { kind: 'restore', summary: '', groups: [{ steps }] }),
  ).rejects.toMatchObject({ code: 'unsafe-plan' })
})
