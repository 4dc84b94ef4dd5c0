import fs from 'node:fs'
import { dirname } from 'node:path'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { put, RootBuilder } from '../../fixtures/root-builder.js'
import { frameEnds } from '../../src/frames/scanner.js'
import { backup, exportSessions, inspect, listSnapshots, move, prune, restore, verify } from '../../src/index.js'
import { edit, filesIn, flipped, folder, remove, tree } from '../support/files.js'
import {
  backedUp,
  expectWhole,
  locate,
  packsIn,
  payloadOf,
  restoredPayload,
  snapshotFilesIn,
  snapshotIds,
} from '../support/repositories.js'
import { actionOf, carry, codesOf, expectHealthy, logOf, opening, twoMachines, work } from '../support/roots.js'

describe('a night', () => {
  it.each([3000, 900_000])(
    'goes on past a bad sector in a log of %d bytes, and keeps its last whole copy',
    async (size) => {
      const { A, B, builder, project, repository, night } = await backedUp()
      const { id, path } = await builder.session({ cwd: project, size })
      const whole = fs.readFileSync(path)
      await night()
      await work(A, id)
      const [{ ino }, readSync] = [fs.statSync(path), fs.readSync]
      const spy = vi.spyOn(fs, 'readSync').mockImplementation((fd, buffer, offset, length, position) => {
        if (fs.fstatSync(fd).ino === ino && position <= size / 2 && size / 2 < position + length)
          throw Object.assign(new Error('EIO: i/o error, read'), { code: 'EIO', syscall: 'read' })
        return readSync(fd, buffer, offset, length, position)
      })
      const [result, first] = [await night({ keepLast: 1 }), await night({ repository: `${repository}2` })]
      spy.mockRestore()

      expect([codesOf(result), result.sessions]).toEqual([['unreadable-log', 'source-gone'], 4])
      expect([codesOf(first), first.sessions]).toEqual([['unreadable-log'], 4])
      await expectWhole(repository)
      await expectWhole(first.repository)
      await restore({ source: repository, root: B, selection: { ids: [id] } })
      expect(fs.readFileSync(logOf(B, id))).toEqual(whole)
      expect(await night()).toMatchObject({ sessions: 5, problems: [] })
    },
  )

  it('stores only new bytes, and every snapshot is complete', async () => {
    const { at, A, repository, night, first, plain } = await backedUp()
    const [before, size] = [payloadOf(A), fs.statSync(plain.path).size]
    await work(A, plain.id)
    expect(await night()).toMatchObject({ added: fs.statSync(plain.path).size - size, readBack: 'all', problems: [] })
    expect(await night({ rehash: true })).toMatchObject({ added: 0 })
    expect([
      await restoredPayload(repository, first.snapshot, at('R')),
      await restoredPayload(repository, undefined, at('R')),
    ]).toEqual([before, payloadOf(A)])
    await expectHealthy(at('R'))
  })

  it('does not open an unchanged file, but notices a change that keeps size and time', async () => {
    const { A, night, plain } = await backedUp()
    const spies = [vi.spyOn(fs, 'openSync'), vi.spyOn(fs, 'readFileSync')]
    onTestFinished(() => spies.forEach((spy) => spy.mockRestore()))
    await night()
    expect(
      spies
        .flatMap((spy) => spy.mock.calls)
        .filter(([path]) => String(path).startsWith(A) && !String(path).endsWith('workspace.json')),
    ).toEqual([])

    const { atime, mtime } = fs.statSync(plain.path)
    edit(plain.path, (bytes) => flipped(bytes, -1))
    fs.utimesSync(plain.path, atime, mtime)
    expect(codesOf(await night())).toEqual(['damaged-log', 'source-damaged'])
  })

  it('adds little for a repaired torn tail or a move, and takes neither for harm', async () => {
    const { at, A, repository, night, plain } = await backedUp()
    await work(A, plain.id)
    const whole = fs.readFileSync(plain.path)
    put(plain.path, whole.subarray(0, -9))
    expect((await night()).problems).toEqual([])
    put(plain.path, whole)
    expect(await night()).toMatchObject({ problems: [], added: 9 })
    await move({ root: A, from: at('a'), to: folder(at('b')) })
    const moved = await night()
    expect([moved.problems, moved.added < 1000, await restoredPayload(repository, undefined, at('R'))]).toEqual([
      [],
      true,
      payloadOf(A),
    ])
  })

  it('does not take a restore that replaced housekeeping for harm', async () => {
    const { A, B, toA, toB, night, plain } = await backedUp()
    await carry(A, B, toB)
    await work(A, plain.id, opening)
    await night()
    await work(B, plain.id)
    await carry(B, A, toA)
    expect((await night()).problems).toEqual([])
  })

  it('keeps a log that it cannot parse as bytes, and an attachment that the source has lost', async () => {
    const { at, B, repository, night, project, builder } = await backedUp()
    const { path } = await builder.session({ cwd: project })
    put(path, 'not a log')
    remove(at('root-a', 'attachments'))
    expect(codesOf(await night())).toEqual(['bad-first-frame', 'missing-attachment'])
    await restore({ source: repository, root: B })
    expect(filesIn(at('root-b', '.dsh-pack', 'quarantine')).map((file) => fs.readFileSync(file, 'utf8'))).toEqual([
      'not a log',
    ])
    await expectHealthy(B)
  })

  it('refuses a root with no sessions, and a repository that is misplaced', async () => {
    const { at, A } = await twoMachines()
    for (const root of [at('absent'), folder(at('empty'))])
      await expect(backup({ root, repository: at('repo') })).rejects.toMatchObject({ code: 'no-root' })
    for (const repository of [at('root-a', 'sessions', 'repo'), at('a')])
      await expect(backup({ root: A, repository })).rejects.toMatchObject({ code: 'not-a-source' })
    expect((await backup({ root: A, repository: at('repo'), dryRun: true, keepLast: 1 })).sessions).toBe(4)
    expect(fs.existsSync(at('repo'))).toBe(false)
  })
})

describe.each([
  ['source-damaged', (path: string) => edit(path, (bytes) => flipped(bytes, 900))],
  ['source-damaged', (path: string) => edit(path, (bytes) => flipped(bytes, 20))],
  ['source-shortened', (path: string) => edit(path, (bytes) => bytes.subarray(0, frameEnds(bytes)[3]))],
  ['source-gone', (path: string) => remove(dirname(path))],
])('harm at the source (%s)', (code, harm) => {
  it('is named, survives pruning, and is restored by id', async () => {
    const { A, repository, night, first, pictured } = await backedUp()
    const before = payloadOf(A)
    harm(pictured.path)
    expect((await night()).problems.at(-1)).toMatchObject({
      code,
      session: pictured.id,
      message: expect.stringContaining(`--snapshot ${first.snapshot}`),
    })
    const { pruning } = await night({ keepLast: 1 })
    expect(pruning.snapshots.map(({ reasons }) => reasons)).toEqual([
      [`last whole copy of ${pictured.id}`],
      [],
      ['the newest', 'one of the last'],
    ])

    await restore({ source: repository, root: A, selection: { ids: [pictured.id.slice(8, 16)] } })
    expect(payloadOf(A)).toEqual(before)
    expect((await night({ keepLast: 1 })).problems).toEqual([])
    expect(await snapshotIds(repository)).toHaveLength(1)
  })
})

it('keeps turns that were cut off even after the log has grown past them, until --drop-deleted', async () => {
  const { A, repository, night, first, plain } = await backedUp()
  edit(plain.path, (bytes) => bytes.subarray(0, frameEnds(bytes)[3]))
  for (let turn = 0; turn < 5; turn++) await work(A, plain.id)
  expect(codesOf(await night())).toEqual(['source-shortened'])
  await work(A, plain.id)
  await night({ keepLast: 1 })
  expect(await snapshotIds(repository)).toContain(first.snapshot)
  await prune({ root: A, repository, keepLast: 1, dropDeleted: true })
  expect(await snapshotIds(repository)).toHaveLength(1)
  await expectWhole(repository)
})

describe('rot in the repository', () => {
  it('harms only the session that it hits, and is stored again from the source', async () => {
    const { at, A, B, repository, night, first, plain, pictured } = await backedUp()
    const { path, offset } = await locate(repository, plain.id)
    edit(path, (bytes) => flipped(bytes, offset + 5))

    expect((await verify({ paths: [repository] })).problems).toMatchObject([
      { code: 'damaged-pack', message: expect.stringContaining(`(${plain.id}) in 1 snapshot (${first.snapshot})`) },
    ])
    const result = await restore({ source: repository, root: B })
    expect([codesOf(result), actionOf(result, plain.id), actionOf(result, pictured.id)]).toEqual([
      ['damaged-pack'],
      undefined,
      'add',
    ])
    await expect(prune({ root: A, repository, keepLast: 1 })).rejects.toMatchObject({ code: 'bad-repository' })

    expect(codesOf(await night())).toEqual(['damaged-pack'])
    expect(await restoredPayload(repository, undefined, at('R'))).toEqual(payloadOf(A))
    await night({ keepLast: 1 })
    await expectWhole(repository)
  })

  it('is met half way through a restore, which asks for each folder once', async () => {
    const { at, B, repository, plain, project, chinese } = await backedUp()
    const { path, offset } = await locate(repository, plain.id)
    edit(path, (bytes) => flipped(bytes, offset + 20))
    remove(at('a'))
    const chooseFolder = vi.fn(async (from) => from.replace(at('a'), at('b')))
    expect(codesOf(await restore({ source: repository, root: B, chooseFolder }))).toEqual(['damaged-pack'])
    expect(chooseFolder.mock.calls.map(([from]) => from).sort()).toEqual([project, chinese].sort())
  })

  it('in a pack that has to stay is not counted as freed', async () => {
    const { at, builder, A, project, plain } = await twoMachines()
    const [repository, { path: unwanted }] = [at('repository'), await builder.session({ cwd: project, size: 100_000 })]
    await backup({ root: A, repository })
    remove(unwanted)
    await backup({ root: A, repository })
    const { path, offset } = await locate(repository, plain.id)
    edit(path, (bytes) => flipped(bytes, offset + 20))
    const result = await backup({ root: A, repository, keepLast: 2, dropDeleted: true })
    expect([fs.existsSync(path), result.pruning.freed]).toEqual([true, 0])
  })

  it('is found wherever a bit flips, and leaves what other files hold', async () => {
    const { at, A, repository, night, first, plain } = await backedUp()
    const [before, firstFiles] = [payloadOf(A), filesIn(repository)]
    await work(A, plain.id)
    await night()
    for (const path of filesIn(repository)) {
      const bytes = fs.readFileSync(path)
      for (let offset = 0; offset < bytes.length; offset += offset < 20 || offset > bytes.length - 40 ? 1 : 19) {
        put(path, flipped(bytes, offset, offset % 8))
        const { problems, notes } = await verify({ paths: [repository] })
        // No snapshot needs a pack's seal.
        const isHarmless = path.endsWith('.pack') && offset >= bytes.length - 16
        expect([problems.length, notes.length], `${path} at ${offset}`).toEqual(isHarmless ? [0, 1] : [1, 0])
      }
      if (!firstFiles.includes(path)) expect(await restoredPayload(repository, first.snapshot, at('R'))).toEqual(before)
      put(path, bytes)
    }
  })

  it('does not stop the next backup when it hits a snapshot or takes a pack', async () => {
    const { at, A, repository, night, plain } = await backedUp()
    remove((await locate(repository, plain.id)).path)
    expect(codesOf(await night())).toEqual(['damaged-pack'])
    edit(snapshotFilesIn(repository).at(-1), (bytes) => bytes.subarray(0, 100))
    expect(codesOf(await night())).toContain('damaged-snapshot')
    expect(await restoredPayload(repository, undefined, at('R'))).toEqual(payloadOf(A))
  })
})

it('lets machines share a repository, and asks which one is meant', async () => {
  const { at, B, repository, first } = await backedUp()
  const other = new RootBuilder(at('other'), { seed: 9 })
  await other.session({ cwd: at(), title: 'Theirs' })
  await backup({ root: other.save(), repository, origin: 'laptop', keepLast: 1 })

  expect((await listSnapshots({ repository })).snapshots.map(({ origin }) => origin).sort()).toEqual(
    ['laptop', first.origin].sort(),
  )
  await expect(restore({ source: repository, root: B })).rejects.toMatchObject({
    code: 'ambiguous',
    hint: expect.arrayContaining(['--origin laptop']),
  })
  await expect(prune({ root: B, repository, keepLast: 1 })).rejects.toMatchObject({ code: 'ambiguous' })
  expect((await inspect({ source: repository, origin: 'LAP' })).sessions).toMatchObject([{ title: 'Theirs' }])
  expect((await inspect({ source: repository, snapshot: first.snapshot.slice(0, 8) })).sessions).toHaveLength(4)
})

it('makes a portable archive of a snapshot', async () => {
  const { at, A, B, repository, plain, child } = await backedUp()
  const before = tree(at('root-a', 'sessions'))
  remove(A)
  await exportSessions({ from: repository, selection: { ids: [plain.id] }, output: at('x') })
  expect((await restore({ source: at('x'), root: B })).sessions.map(({ id }) => id)).toEqual([plain.id, child.id])
  expect([logOf(B, plain.id) !== undefined, before]).toMatchObject([true, tree(at('root-b', 'sessions'))])
})

describe('the last whole copy', () => {
  it('is the longest one, and comes with subagents that were lost on other nights', async () => {
    const { A, repository, night, plain, child } = await backedUp()
    const before = payloadOf(A)
    for (const harm of [
      () => edit(plain.path, (bytes) => bytes.subarray(0, frameEnds(bytes)[3])),
      () => remove(child.path),
      () => remove(plain.path),
    ]) {
      harm()
      await night({ keepLast: 1 })
    }
    await restore({ source: repository, root: A, selection: { ids: [plain.id] } })
    expect(payloadOf(A)).toEqual(before)
  })

  it('is an earlier one if it has rotted, and pruning keeps that', async () => {
    const { A, B, repository, night, plain } = await backedUp()
    const [earlier, firstPacks] = [fs.readFileSync(plain.path), packsIn(repository)]
    await work(A, plain.id)
    await night()
    edit(
      packsIn(repository).find((path) => !firstPacks.includes(path)),
      (bytes) => flipped(bytes, 50),
    )
    remove(plain.path)
    await night({ keepLast: 1 })
    expect(codesOf(await restore({ source: repository, root: B, selection: { ids: [plain.id] } }))).toEqual([
      'damaged-pack',
    ])
    expect(fs.readFileSync(logOf(B, plain.id))).toEqual(earlier)
  })

  it('of a file kept as bytes is kept too, and outlasts the night of its loss even with --drop-deleted', async () => {
    const { repository, night, builder, project } = await backedUp()
    const { path } = await builder.session({ cwd: project })
    put(path, 'not a log')
    const { snapshot } = await night()
    remove(path)
    expect(codesOf(await night({ keepLast: 1, dropDeleted: true }))).toEqual(['source-gone'])
    expect(await snapshotIds(repository)).toContain(snapshot)
  })
})
