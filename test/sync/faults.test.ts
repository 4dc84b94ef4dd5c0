// Two faults at once, and what the sync after them says.
import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { picture, put } from '../../fixtures/root-builder.js'
import { backup, doctor, restore, undo } from '../../src/index.js'
import { SYNC_LEDGER } from '../../src/sources/source.js'
import { copy, edit, filesIn, flipped, folder, isWindows, remove } from '../support/files.js'
import { frameEnds } from '../../src/frames/scanner.js'
import { packsIn, withhold, withoutPermission } from '../support/repositories.js'
import { append, aTurn, codesOf, logOf, moveTurnsToCopy } from '../support/roots.js'
import { forgetState, type Machine, machines, twoInStep } from './machines.js'

describe("a machine's own snapshot", () => {
  it('fills a root that was wiped while the state folder stayed, though the other machine is behind', async () => {
    const { a, id, old } = await twoInStep()
    await a.work(id)
    a.mark(old, null)
    await a.sync()
    const before = await a.view()
    remove(a.root)
    expect((await a.sync()).problems).toEqual([])
    expect(await a.view()).toEqual(before)
  })

  it('still gives the sessions of a project that had no folder at the first sync after a reinstall', async () => {
    const { a, pictured } = await machines()
    const before = await a.view()
    remove(a.root)
    remove(join(a.home, '项目'))
    forgetState()
    expect((await a.join()).unplaced).toHaveLength(1)
    expect((await a.sync({ keepLast: 1 })).unplaced).toHaveLength(1)
    expect(await a.view()).not.toHaveProperty(pictured)
    folder(join(a.home, '项目'))
    forgetState()
    await a.join()
    expect(await a.view()).toEqual(before)
  })

  it('is merged if a shared folder delivers it only after the first syncs of a reinstalled machine', async () => {
    const { repository, a, id, old } = await machines()
    const earlier = filesIn(repository)
    await a.work(id)
    await a.sync()
    const deliver = withhold(filesIn(repository).filter((path) => !earlier.includes(path)))
    remove(a.root)
    forgetState()
    await a.join()
    await a.work(old)
    await a.sync()
    deliver()
    expect((await a.sync()).problems).toEqual([])
    expect(await a.turnsOf(id)).toHaveLength(3)
  })

  it('is left alone if it arrives late and is older than one that was merged', async () => {
    const { repository, a, pictured } = await machines()
    const first = filesIn(repository).filter((path) => path.endsWith('.snapshot'))
    remove(dirname(logOf(a.root, pictured)))
    await a.sync()
    const deliver = withhold(first)
    remove(a.root)
    forgetState()
    for (let times = 0; times < 2; times++) await a.join()
    deliver()
    await a.sync()
    expect(await a.view()).not.toHaveProperty(pictured)
  })

  it('is merged again after the sync that followed a reinstall was undone', async () => {
    const { a } = await machines()
    const before = await a.view()
    remove(a.root)
    forgetState()
    await a.join()
    await undo({ root: a.root })
    await a.sync()
    expect(await a.view()).toEqual(before)
  })

  it('stands in for a damaged ledger, so that a removal which was taken back does not strike again', async () => {
    const { a, b, pictured } = await twoInStep()
    await a.remove(pictured)
    await a.sync()
    await b.sync()
    await undo({ root: a.root })
    await a.sync()
    edit(join(a.root, SYNC_LEDGER), (bytes) => flipped(bytes, 30))
    expect(await a.sync()).toMatchObject({ problems: [], removed: [] })
    await b.sync()
    expect(await b.view()).toHaveProperty(pictured)
  })
})

describe('the next sync', () => {
  it('does not dwell on a damaged ledger that a backup has stored meanwhile', async () => {
    const { repository, a } = await machines()
    put(join(a.root, SYNC_LEDGER), 'damaged')
    await backup({ root: a.root, repository })
    expect(codesOf(await a.sync())).toEqual(['unknown-format'])
    expect(codesOf(await a.sync())).toEqual([])
  })

  it('sends a log that could not be read the last time, as when a virus scanner held it', async () => {
    const { a, b, id } = await twoInStep()
    await a.work(id)
    expect(codesOf(await withoutPermission([logOf(a.root, id)], () => a.sync()))).toContain('unreadable-log')
    await a.sync()
    await b.sync()
    expect(await b.turnsOf(id)).toHaveLength(3)
  })

  it.each(['log', 'folder', 'image'])(
    'makes no snapshot while the %s stays unreadable, and one after',
    async (kind) => {
      const { a, b } = await twoInStep()
      const earlier = filesIn(join(a.root, 'attachments'))
      const { id, path } = await a.start({ image: picture('held') })
      const images = filesIn(join(a.root, 'attachments')).filter((each) => !earlier.includes(each))
      const held = { log: [path], folder: [dirname(path)], image: images }[kind]!
      expect((await withoutPermission(held, () => a.sync())).backup).not.toBeNull()
      for (let again = 0; again < 2; again++)
        expect(await withoutPermission(held, () => a.sync())).toMatchObject({
          backup: null,
          problems: [{ code: kind === 'image' ? 'altered-attachment' : 'unreadable-log' }],
        })
      expect((await a.sync()).problems).toEqual([])
      expect((await b.sync()).problems).toEqual([])
      expect(await b.turnsOf(id)).toHaveLength(2)
      expect(filesIn(join(b.root, 'attachments'))).toHaveLength(2)
    },
  )

  it('still says that a second copy of a session is here, whose turns no other machine takes', async () => {
    const { a, id } = await twoInStep()
    const log = logOf(a.root, id)
    await append(join(copy(dirname(log), `${dirname(log)} (copy)`), basename(log)), aTurn)
    for (let again = 0; again < 3; again++) expect(codesOf(await a.sync())).toContain('duplicate-session')
  })

  it.skipIf(isWindows)(
    'says again that a link to a project leads nowhere, and sends what is behind links',
    async () => {
      const { at, a, b, id } = await twoInStep()
      await a.work(id)
      for (const name of fs.readdirSync(join(a.root, 'sessions'))) {
        fs.renameSync(join(a.root, 'sessions', name), join(folder(at('disk')), name))
        fs.symlinkSync(at('disk', name), join(a.root, 'sessions', name))
      }
      expect((await a.sync()).problems).toEqual([])
      await b.sync()
      expect(await b.turnsOf(id)).toHaveLength(3)

      fs.renameSync(at('disk', fs.readdirSync(at('disk'))[0]), at('unplugged'))
      for (let again = 0; again < 2; again++) expect(codesOf(await a.sync())).toContain('linked-folder')
    },
  )

  it('brings an attachment that its machine could not send along with the session', async () => {
    const { a, b } = await twoInStep()
    const earlier = filesIn(join(a.root, 'attachments'))
    await a.start({ image: picture('late') })
    const held = filesIn(join(a.root, 'attachments')).filter((path) => !earlier.includes(path))
    const deliver = withhold(held)
    await a.sync()
    expect(codesOf(await b.sync())).toContain('missing-attachment')
    expect(await b.sync()).toMatchObject({ backup: null, problems: [{ code: 'missing-attachment' }] })
    deliver()
    for (const machine of [a, b]) expect((await machine.sync()).problems).toEqual([])
    expect(filesIn(join(b.root, 'attachments'))).toHaveLength(2)
  })

  it.each([
    ['body', -1],
    ['header', 1],
  ])('says again that the %s of a log is damaged, with no new snapshot, until it is whole', async (_, offset) => {
    const { a, b, old } = await twoInStep()
    const { path } = await a.start()
    edit(path, (bytes) => flipped(bytes, offset))
    const { problems } = await a.sync()
    expect(problems).toHaveLength(1)
    expect(await a.sync()).toMatchObject({ problems, backup: null })
    await b.sync()
    expect(await a.sync({ wait: true })).toMatchObject({ problems, backup: null })
    await a.work(old)
    expect(await a.sync()).toMatchObject({ problems, backup: { snapshot: expect.any(String) } })
    edit(path, (bytes) => flipped(bytes, offset))
    for (const result of [await a.sync(), await a.sync()]) expect(codesOf(result)).not.toContain(problems[0].code)
  })

  it("says again that another machine's marks and removals cannot be read", async () => {
    const { repository, a, b } = await twoInStep()
    put(join(a.root, SYNC_LEDGER), 'of a later dsh-pack')
    await backup({ root: a.root, repository })
    for (const result of [await b.sync(), await b.sync()]) expect(codesOf(result)).toEqual(['unknown-format'])
  })
})

describe('a session that only looks blank', () => {
  async function startBlank(machine: Machine) {
    const session = await machine.start()
    edit(session.path, (bytes) => bytes.subarray(0, frameEnds(bytes)[0]))
    return session
  }

  it('travels if its turns are in a copy beside its log, and a blank one stays', async () => {
    const { a, b } = await twoInStep()
    const blank = await startBlank(a)
    const { id, path } = await a.start()
    moveTurnsToCopy(path)
    await a.sync()
    await b.sync()
    expect(await b.turnsOf(id)).toHaveLength(2)
    expect(await b.view()).not.toHaveProperty(blank.id)
  })

  it('is said to be damaged, if that hides its turns', async () => {
    const { a, b } = await twoInStep()
    const { id, path } = await startBlank(a)
    fs.appendFileSync(path, 'not a frame')
    await a.sync()
    expect((await b.sync()).notes.join()).toContain(id)
  })
})

describe('a removal', () => {
  it('leaves an attachment that only a copy here uses', async () => {
    const { a, b, id, pictured } = await twoInStep()
    put(join(dirname(logOf(b.root, id)), 'session.jsonl.zstd.bak'), fs.readFileSync(logOf(b.root, pictured)))
    await a.remove(pictured)
    await a.sync()
    expect((await b.sync()).removed).toHaveLength(1)
    expect(filesIn(join(b.root, 'attachments'))).toHaveLength(1)
  })

  it('waits for the repair of a damaged copy, and does not take the damage for new work', async () => {
    const { repository, a, b, c, pictured } = await twoInStep()
    await c.join()
    await a.remove(pictured)
    await a.sync()
    edit(logOf(b.root, pictured), (bytes) => flipped(bytes, -1))
    expect(codesOf(await b.sync())).toContain('damaged-log')
    await restore({ root: b.root, source: repository, origin: 'b', selection: { ids: [pictured] } })
    for (const machine of [c, b, a]) await machine.sync()
    for (const machine of [a, b, c]) expect(await machine.view()).not.toHaveProperty(pictured)
  })

  it('waits while a copy beside the log has new turns, and loses to them once they are in the log', async () => {
    const { a, b, pictured } = await twoInStep()
    const log = logOf(a.root, pictured)
    const before = fs.readFileSync(log)
    await a.work(pictured)
    fs.renameSync(log, `${log}.bak`)
    put(log, before)
    await b.remove(pictured)
    await b.sync()
    for (let again = 0; again < 2; again++)
      expect(await a.sync()).toMatchObject({ removed: [], problems: [{ code: 'spare-copy' }] })
    await doctor({ root: a.root, fix: true })
    for (const machine of [a, b]) expect((await machine.sync()).problems).toEqual([])
    expect(await b.turnsOf(pictured)).toHaveLength(3)
  })

  it('is made by the next sync, if a virus scanner held the log', async () => {
    const { a, b, pictured } = await twoInStep()
    await a.remove(pictured)
    await a.sync()
    expect((await withoutPermission([logOf(b.root, pictured)], () => b.sync())).removed).toEqual([])
    expect((await b.sync()).removed).toHaveLength(1)
  })

  it('waits for a late fork, and does not take the branch that it holds for new work', async () => {
    const { repository, a, b, id } = await twoInStep()
    await a.work(id, (transcript) => aTurn(Object.assign(transcript, { time: 1000 })))
    await b.work(id)
    await b.sync()
    const earlier = packsIn(repository)
    const [{ fork }] = (await a.sync()).sessions
    const late = packsIn(repository).filter((path) => !earlier.includes(path))
    await a.remove(id)
    await a.sync()
    const deliver = withhold(late)
    expect(codesOf(await b.sync())).toContain('not-arrived')
    deliver()
    for (const machine of [b, a]) await machine.sync()
    const view = await a.view()
    expect([await b.view(), id in view, fork in view]).toEqual([view, false, true])
  })
})
