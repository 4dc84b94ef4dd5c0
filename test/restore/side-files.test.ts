// What plugins, sync tools and repair tools leave in a session's folder.
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { put } from '../../fixtures/root-builder.js'
import { safeName } from '../../src/dsh/side-files.js'
import { backup, doctor, exportSessions, move, removeSessions, restore, undo, verify } from '../../src/index.js'
import * as credentials from '../../src/secrets/own-credentials.js'
import { copy, filesIn, folder, isWindows, remove, tree } from '../support/files.js'
import { inStep } from '../support/histories.js'
import { ENV_VALUE, holds, NEVER, OWN_KEY, wholeHome } from '../support/homes.js'
import { backedUp, snapshotIds, withoutPermission } from '../support/repositories.js'
import {
  actionOf,
  append,
  aTurn,
  bodyOf,
  carry,
  codesOf,
  exportAll,
  expectHealthy,
  logOf,
  moveTurnsToCopy,
  reheader,
  textOf,
  twoMachines,
  work,
} from '../support/roots.js'

const beside = (root: string, id: string, name: string) => join(dirname(logOf(root, id)), name)
const read = (path: string) => fs.readFileSync(path, 'utf8')

describe("a plugin's files", () => {
  it('are restored, except credentials, and undo takes back those that were not edited', async () => {
    const {
      A,
      B,
      toB,
      plain: { id },
    } = await twoMachines()
    for (const name of ['notes.md', '草稿/plan.txt']) put(beside(A, id, name), name)
    for (const name of ['.env', 'keys/deploy.pem']) put(beside(A, id, name), 'hunter2')
    put(join(A, '.credentials.yaml'), 'hunter2')
    fs.linkSync(join(A, '.credentials.yaml'), beside(A, id, 'harmless.txt'))
    const source = await exportAll(A)
    expect(fs.readFileSync(source).includes('hunter2')).toBe(false)
    await restore({ source, root: B, ...toB })
    expect(read(beside(B, id, '草稿/plan.txt'))).toBe('草稿/plan.txt')
    expect((await restore({ source, root: B, ...toB })).change).toBeNull()

    const notes = beside(B, id, 'notes.md')
    put(notes, 'edited')
    expect((await undo({ root: B })).notes).toEqual([expect.stringContaining('notes.md')])
    expect(filesIn(join(B, 'sessions'))).toEqual([notes])
  })

  it('stay behind if they are copies of the credential files, and are compared only until they are stored', async () => {
    const { at, A, night, repository, plain } = await wholeHome()
    const copies = ['old.yaml', 'saved.txt'].map((name) => beside(A, plain.id, name))
    put(copies[0]!, `${NEVER['.credentials.yaml']}  since: removed\n`)
    put(copies[1]!, Buffer.from(`\ufeff${NEVER['.env'].trim()}\r\n`, 'utf16le'))
    put(beside(A, plain.id, 'notes.md'), 'version: 1\nrecords:\nwhat the plugin noted')
    const { notes } = await night()
    expect(notes.filter((note) => note.includes('credential file'))).toHaveLength(2)
    const compare = vi.spyOn(credentials, 'isCopyOfCredentials')
    onTestFinished(() => compare.mockRestore())
    await night()
    expect(compare).toHaveBeenCalledTimes(2)

    const exported = await exportAll(A)
    await removeSessions({ root: A, selection: { ids: [plain.id] }, into: at('cold.dshpack') })
    for (const place of [repository, exported, at('cold.dshpack')]) {
      const texts = [OWN_KEY, [...ENV_VALUE].join('\0'), 'what the plugin noted']
      expect(texts.map((text) => holds(place, text))).toEqual([false, false, true])
    }
    expect(copies.filter((path) => fs.existsSync(path))).toEqual(copies)
  })

  it('replace a different file only when asked', async () => {
    const { A, B, id } = await inStep()
    put(beside(A, id, 'notes.md'), 'theirs')
    put(beside(B, id, 'notes.md'), 'ours')
    expect((await carry(A, B)).notes).toEqual([expect.stringContaining('--on-conflict replace')])
    expect(read(beside(B, id, 'notes.md'))).toBe('ours')
    await carry(A, B, { onConflict: 'replace' })
    expect(read(beside(B, id, 'notes.md'))).toBe('theirs')
    await undo({ root: B })
    expect(read(beside(B, id, 'notes.md'))).toBe('ours')
  })

  it.each([
    ['keep', 'ours'],
    ['replace', 'theirs'],
  ] as const)('meet those of a session that the same restore moves: %s', async (onConflict, expected) => {
    const { at, A, B, project, plain } = await twoMachines()
    const { id } = plain
    copy(A, B)
    remove(project)
    put(beside(A, id, 'notes.md'), 'theirs')
    put(beside(B, id, 'notes.md'), 'ours')
    const before = tree(B)
    const result = await carry(A, B, { selection: { ids: [id] }, to: folder(at('elsewhere')), onConflict })
    expect(actionOf(result, id)).toBe('move')
    expect(filesIn(join(B, 'sessions')).filter((path) => path.endsWith('.md'))).toEqual([beside(B, id, 'notes.md')])
    expect(read(beside(B, id, 'notes.md'))).toBe(expected)
    await undo({ root: B })
    expect(tree(B)).toEqual(before)
  })

  it('bring no log of another session into an archive of chosen ones', async () => {
    const { at, A, plain, pictured } = await twoMachines()
    copy(dirname(pictured.path), beside(A, plain.id, 'dropped'))
    const output = at('one.dshpack')
    const { notes } = await exportSessions({ root: A, selection: { ids: [plain.id] }, output })
    expect(fs.readFileSync(output).includes(fs.readFileSync(pictured.path))).toBe(false)
    expect(notes.join()).toContain('dropped')
  })

  it('are named by a backup that cannot take them', async () => {
    const { A, night, plain } = await backedUp()
    put(beside(A, plain.id, 'locked/notes.md'), 'x')
    put(join(dirname(plain.path), '..', 'no-log', 'alone.md'), 'y')
    const { problems, notes } = await withoutPermission([beside(A, plain.id, 'locked')], night)
    expect(problems).toMatchObject([{ code: 'unreadable-log', path: expect.stringContaining('locked') }])
    expect(notes.join()).toContain('alone.md')
  })

  it.skipIf(isWindows)('are not written through a link, and get a name that Windows allows', async () => {
    const { at, A, B, id } = await inStep()
    put(beside(A, id, 'out/file'), 'x')
    put(beside(A, id, 'at 10:15.txt'), 'y')
    fs.symlinkSync(folder(at('elsewhere')), beside(B, id, 'out'))
    expect((await carry(A, B)).notes).toEqual([expect.stringContaining('out/file')])
    expect([filesIn(at('elsewhere')), read(beside(B, id, 'at 10_15.txt'))]).toEqual([[], 'y'])
  })

  it.each([
    '',
    '../x',
    'a/../../x',
    'a//b',
    'Session.V9.jsonl.zstd',
    'ſession.jsonl',
    'session.jsonl/x',
    'sess\u200cion.jsonl',
    'session.jsonl.',
    'SESSIO~1.ZST',
    'session.lock',
    'nul.txt',
    'a\0b',
  ])('are refused the name %j', (name) => {
    expect(safeName(name)).toBeUndefined()
  })

  it('follow a move, and its undo as they are by then', async () => {
    const { at, A, project, plain } = await twoMachines()
    const { id } = plain
    for (const name of ['notes.md', '.env', 'deep/er.txt']) put(beside(A, id, name), name)
    const before = tree(A)
    await move({ root: A, from: project, to: at('new'), mkdir: true })
    expect([read(beside(A, id, '.env')), fs.existsSync(dirname(plain.path))]).toEqual(['.env', false])
    await undo({ root: A })
    expect(tree(A)).toEqual(before)

    await move({ root: A, from: project, to: at('new') })
    const moved = dirname(logOf(A, id))
    for (const name of ['notes.md', 'later.md']) put(join(moved, name), 'since')
    await undo({ root: A })
    expect(['notes.md', 'later.md'].map((name) => read(beside(A, id, name)))).toEqual(['since', 'since'])
    expect(fs.existsSync(moved)).toBe(false)
  })

  it('follow a repair, which loses neither of two with one name', async () => {
    const { A, plain } = await twoMachines()
    const home = dirname(plain.path)
    put(join(home, 'same.md'), 'same')
    put(join(copy(home, `${home} (copy)`), 'notes.md'), 'second')
    put(join(home, 'notes.md'), 'first')
    const before = tree(A)
    await doctor({ root: A, fix: true })
    expect(
      filesIn(home)
        .filter((path) => path.endsWith('.md'))
        .map(read)
        .sort(),
    ).toEqual(['first', 'same', 'second'])
    expect(fs.existsSync(`${home} (copy)`)).toBe(false)
    await undo({ root: A })
    expect(tree(A)).toEqual(before)
  })
})

describe('a copy of the log with further turns', () => {
  /** The log stays as it was. */
  async function leaveCopy(log: string, name: string) {
    const [before, path] = [fs.readFileSync(log), join(dirname(log), name)]
    await append(log, aTurn)
    fs.renameSync(log, path)
    put(log, before)
    return path
  }

  it.each(['compressed', 'plain', "another machine's"])('is found by its content and merged: %s', async (kind) => {
    const { at, A, B, toB, plain, pictured } = await twoMachines()
    const spare = await leaveCopy(plain.path, 'conflict 1')
    const body = (text: Buffer) => String(text.subarray(text.indexOf('\n')))
    put(at('whole.zstd'), fs.readFileSync(spare))
    const whole = await textOf(at('whole.zstd'))
    if (kind === 'plain') put(spare, whole)
    if (kind === "another machine's") await reheader(A, at('whole.zstd'), { cwd: 'D:\\work' }, spare)
    fs.copyFileSync(pictured.path, join(dirname(spare), 'of another session'))
    fs.copyFileSync(plain.path, `${plain.path}.bak`)

    await carry(A, B, toB)
    expect(body(await textOf(logOf(B, plain.id)))).toBe(body(whole))
    await expectHealthy(B)

    const before = tree(A)
    expect((await doctor({ root: A })).findings).toMatchObject([{ code: 'spare-copy', repairable: true }])
    await doctor({ root: A, fix: true })
    expect(String(await textOf(plain.path))).toBe(String(whole))
    await expectHealthy(A)
    await undo({ root: A })
    expect(tree(A)).toEqual(before)
  })

  it.each(['log', 'copy'])('is a choice where the log went on too: the %s is kept', async (kept) => {
    const { A, B, toB, plain } = await twoMachines()
    const spare = await leaveCopy(plain.path, 'conflict 1')
    await work(A, plain.id)
    expect(codesOf(await carry(A, B, toB))).toEqual(['spare-copy'])
    expect((await doctor({ root: B, fix: true })).findings).toMatchObject([{ choices: { length: 2 } }])

    const [winner, loser] = kept === 'log' ? [plain.path, spare] : [spare, plain.path]
    const [won, lost] = [fs.readFileSync(winner), fs.readFileSync(loser)]
    await doctor({ root: A, fix: true, keep: [winner] })
    expect(fs.readFileSync(plain.path)).toEqual(won)
    expect(filesIn(join(A, '.dsh-pack/quarantine')).map((path) => fs.readFileSync(path))).toEqual([lost])
    await expectHealthy(A)
  })

  it.each(['archive', 'repository'])('travels with the image that only it refers to: %s', async (kind) => {
    const { at, A, B, toB, pictured } = await twoMachines()
    moveTurnsToCopy(pictured.path)
    const source = kind === 'archive' ? await exportAll(A) : at('repository')
    if (kind === 'repository') for (let night = 0; night < 2; night++) await backup({ root: A, repository: source })
    expect((await verify({ paths: [source], deep: true })).problems).toEqual([])
    expect((await restore({ source, root: B, ...toB })).problems).toEqual([])
    expect(tree(join(B, 'attachments'))).toEqual(tree(join(A, 'attachments')))
  })

  it('outlives every prune until a log has its turns', async () => {
    const { A, repository, night, plain } = await backedUp()
    const spare = await leaveCopy(plain.path, 'laptop.dat')
    const whole = fs.readFileSync(spare)
    put(beside(A, plain.id, 'notes.md'), 'one')
    await night()
    const holder = (await snapshotIds(repository)).at(-1)
    remove(spare)
    put(beside(A, plain.id, 'notes.md'), 'two')
    expect(codesOf(await night({ keepLast: 1 }))).toEqual(['source-gone'])
    expect(await snapshotIds(repository)).toContain(holder)

    expect(actionOf(await restore({ source: repository, snapshot: holder, root: A }), plain.id)).toBe('advance')
    expect(bodyOf(fs.readFileSync(plain.path))).toEqual(bodyOf(whole))
    remove(spare)
    expect(codesOf(await night({ keepLast: 1 }))).toEqual([])
    expect(await snapshotIds(repository)).toHaveLength(1)
  })
})
