import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { put, RootBuilder } from '../../fixtures/root-builder.js'
import { stepsOf } from '../../src/changes/conclude.js'
import { readJournal } from '../../src/changes/journal.js'
import { recover } from '../../src/changes/recover.js'
import { withRootLock } from '../../src/changes/root-lock.js'
import { switchStep } from '../../src/changes/switch.js'
import { listHistory, listSessions, removeSessions, restore, undo } from '../../src/index.js'
import { Job } from '../../src/system/job.js'
import { cliSignalledAt, wasKilled } from '../support/cli.js'
import { crashAt, withFault } from '../support/faults.js'
import { copy, filesIn, folder, remove, scratch, tree } from '../support/files.js'
import { needs } from '../support/platform.js'
import { recordPowerCuts } from '../support/power-cuts.js'
import { payloadOf } from '../support/repositories.js'
import { expectHealthy, expectStartable, IMAGE, reheader, work } from '../support/roots.js'

/** A session with an image and a subagent, which is to go, and one that stays. */
async function prepared() {
  const at = scratch()
  const [root, cwd] = [at('root'), folder(at('project'))]
  const builder = new RootBuilder(root)
  const going = await builder.session({ cwd, title: 'Going', image: IMAGE, mark: 'pinned' })
  const child = await builder.session({ cwd, parent: going.id })
  put(join(dirname(going.path), 'notes', 'plan.md'), 'a plugin wrote this')
  await builder.session({ cwd, title: 'Staying' })
  copy(builder.save(), at('start'))
  const options = { root, selection: { ids: [going.id] }, force: true }
  return { at, root, cwd, builder, going, child, options, before: payloadOf(root) }
}

const recovered = (root: string) => withRootLock(root, () => recover(root, new Job()))

/** The history must do, unless the space was freed: whoever saw the command fail may have deleted its copy. */
async function expectNothingLost(root: string, into: string, before: object) {
  await expectStartable(root)
  const wasFreed = fs.existsSync(join(root, '.dsh-pack/history/1/freed.json'))
  await recovered(root)
  const [change] = (await listHistory({ root })).changes
  expect(change?.restoreCommand !== undefined).toBe(wasFreed)
  if (wasFreed) {
    expect(filesIn(join(root, '.dsh-pack/history')).map((path) => basename(path))).toEqual(['freed.json'])
    await restore({ root, source: into, force: true })
  } else if (change) await undo({ root, force: true })
  expect(payloadOf(root)).toEqual(before)
}

describe('remove --into', () => {
  it.each([
    ['crash', 'cold.dshpack'],
    ['crash', 'cold'],
    ['ENOSPC', 'cold.dshpack'],
  ] as const)('loses nothing after a %s at any file operation, into %s', async (fault, name) => {
    const { at, root, options, before } = await prepared()
    for (let nth = 1; ; nth++) {
      copy(at('start'), root)
      const into = at(`${nth}-${name}`)
      const { error, struck } = await withFault(fault, nth, () => removeSessions({ ...options, into }))
      if (!struck) return expect(nth).toBeGreaterThan(30)
      expect(error?.code, error?.message).not.toBe('internal')
      await expectNothingLost(root, into, before)
    }
  })

  it.for(['cold.dshpack', 'cold'])('loses nothing in a power cut, into %s', async (name, test) => {
    needs(test, 'POSIX programs')
    const { at, root, options, before } = await prepared()
    remove(at('start'))
    const into = at('new', name)
    const cuts = await recordPowerCuts(at(), () => removeSessions({ ...options, into }), { limit: 50 })
    expect(cuts.length).toBeGreaterThan(20)
    for (const { label, apply } of cuts) {
      apply()
      await expectNothingLost(root, into, before).catch((error) => expect.fail(`${label}: ${error.message}`))
    }
  })

  it('loses nothing when it is killed', async () => {
    const { at, root, going, before } = await prepared()
    const into = at('cold.dshpack')
    const stride = Number(process.env.DSH_PACK_KILL_STRIDE ?? 9)
    for (let nth = 1; ; nth += stride) {
      copy(at('start'), root)
      remove(into)
      const run = cliSignalledAt(nth, ['remove', going.id, '--into', into, '--root', root, '--force'])
      if (!wasKilled(run)) return expect([run.status, nth > 30]).toEqual([0, true])
      await expectNothingLost(root, into, before)
    }
  })
})

describe('an interrupted removal', () => {
  const beforeRemoving = (path: string) => (name: string, args: unknown[]) =>
    name.startsWith('rename') && args[0] === path

  it('is finished by running it again', async () => {
    const { root, going, options } = await prepared()
    await crashAt(beforeRemoving(going.path), () => removeSessions(options))
    await removeSessions(options)
    expect((await listSessions({ root })).sessions.map(({ title }) => title)).toEqual(['Staying'])
    expect(tree(join(root, 'attachments'))).toEqual({})
  })

  it('leaves a session that was worked on since its subagent, its image and its place in the list', async () => {
    const { root, going, options } = await prepared()
    await crashAt(beforeRemoving(going.path), () => removeSessions(options))
    await work(root, going.id)
    await recovered(root)
    const { sessions } = await listSessions({ root, selection: options.selection })
    expect(sessions).toHaveLength(2)
    expect(sessions.find(({ id }) => id === going.id)).toMatchObject({ workspace: 'project', mark: 'pinned' })
    await expectHealthy(root)
  })

  it('leaves a subagent whole, though a power cut kept half of its removal and none of its parent', async () => {
    const { root, going, child, options } = await prepared()
    await reheader(root, child.path, { version: 1 })
    const before = tree(dirname(child.path))
    await crashAt(beforeRemoving(going.path), () => removeSessions(options))
    const step = stepsOf(readJournal(root, 1, 'switching')).find(({ path }) => join(root, path) === child.path)!
    await switchStep(root, 1, step, [])
    await work(root, going.id)
    await recovered(root)
    expect(tree(dirname(child.path))).toEqual(before)
  })

  it('leaves an image that a new session has come to use', async () => {
    const { root, cwd, builder, going, options } = await prepared()
    await crashAt(beforeRemoving(going.path), () => removeSessions(options))
    const [image] = filesIn(join(root, 'attachments'))
    const { atime, mtimeMs } = fs.statSync(image)
    await builder.session({ cwd, image: IMAGE })
    // DSH does not write an attachment that it has already.
    fs.utimesSync(image, atime, Math.round(mtimeMs) / 1000)
    await recovered(root)
    expect([fs.existsSync(going.path), fs.existsSync(image)]).toEqual([false, true])
  })
})
