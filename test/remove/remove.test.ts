import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { picture, put } from '../../fixtures/root-builder.js'
import { hasWorkBeyond, readRemovals } from '../../src/changes/removals.js'
import { readRoot } from '../../src/dsh/root.js'
import {
  clearHistory,
  listHistory,
  listSessions,
  move,
  prune,
  removeSessions,
  restore,
  undo,
  usage,
} from '../../src/index.js'
import { Job } from '../../src/system/job.js'
import { copy, edit, filesIn, flipped, remove, tree } from '../support/files.js'
import { frameEnds } from '../../src/frames/scanner.js'
import { backedUp, withoutPermission } from '../support/repositories.js'
import {
  codesOf,
  expectHealthy,
  IMAGE,
  logOf,
  moveTurnsToCopy,
  opening,
  reheader,
  twoMachines,
  work,
} from '../support/roots.js'

const take = (root: string, ...ids: string[]) => removeSessions({ root, selection: { ids }, force: true })
const idsIn = async (root: string) => (await listSessions({ root })).sessions.map(({ id }) => id).sort()
const attachmentsIn = (root: string) => filesIn(join(root, 'attachments'))

describe('remove', () => {
  it('leaves no trace of a session or its subagent, and undo gives every byte back', async () => {
    const { A, plain, child, pictured, archived } = await twoMachines({ cache: 'both' })
    await reheader(A, plain.path, { version: 1 })
    put(join(dirname(plain.path), 'notes', '笔记.md'), 'a plugin wrote this')
    put(join(dirname(plain.path), 'session.lock'), '')
    const before = tree(A)

    const result = await take(A, plain.id, pictured.id)
    expect(result).toMatchObject({ attachments: 1, change: 1, into: null, problems: [] })
    expect(await idsIn(A)).toEqual([archived.id])
    const left = Object.keys(tree(A)).map((path) => path + fs.readFileSync(join(A, path), 'latin1'))
    for (const { id } of [plain, child, pictured]) expect(left.join()).not.toContain(id)
    expect([attachmentsIn(A), fs.existsSync(dirname(plain.path))]).toEqual([[], false])
    expect([...readRemovals(A).keys()].sort()).toEqual([plain.id, child.id, pictured.id].sort())
    await expectHealthy(A)

    expect((await clearHistory({ root: A })).changes).toEqual([])
    await undo({ root: A })
    expect([tree(A), readRemovals(A).size]).toEqual([before, 0])
  })

  it('changes nothing in a dry run, or for a selection that is bare, blank or empty', async () => {
    const { A, child } = await twoMachines()
    const before = tree(A, { history: true })
    const dry = await removeSessions({ root: A, selection: { all: true }, dryRun: true })
    expect([dry.sessions.length, dry.change, dry.restoreCommand]).toEqual([4, null, null])
    const refusals = {
      usage: [undefined, {}, { ids: [], archived: false }, { workspaces: [''] }, { title: ' ' }, { before: '' }],
      'no-match': [{ ids: [''] }, { ids: ['session-'] }, { before: '2001-01-01' }],
    }
    refusals.usage.push({ ids: [child.id] })
    for (const [code, selections] of Object.entries(refusals))
      for (const selection of selections)
        await expect(removeSessions({ root: A, selection }), JSON.stringify(selection)).rejects.toMatchObject({ code })
    expect(tree(A, { history: true })).toEqual(before)
  })

  it('never goes on to other projects when it is repeated', async () => {
    const { at, A, builder, project } = await twoMachines()
    await builder.session({ cwd: at('a') })
    builder.save()
    const removing = (folder: string) => removeSessions({ root: A, selection: { workspaces: [folder] }, force: true })
    expect((await removing(at('a'))).sessions).toHaveLength(1)
    const before = tree(A)
    await expect(removing(at('a'))).rejects.toMatchObject({ code: 'no-match' })
    const moving = move({ root: A, selection: { workspaces: [at('a')] }, to: project })
    await expect(moving).rejects.toMatchObject({ code: 'no-match' })
    expect((await removing(at()).catch((error) => error)).hint.join()).toContain(project)
    expect(tree(A)).toEqual(before)
  })

  it('lets no attachment go for good that a session in the history uses', async () => {
    const { A, builder, project, pictured } = await twoMachines()
    const twin = await builder.session({ cwd: project, image: IMAGE })
    builder.save()
    await take(A, pictured.id)
    expect((await take(A, twin.id)).attachments).toBe(1)
    await expect(clearHistory({ root: A, id: 2 })).rejects.toMatchObject({ code: 'unsafe-plan' })
    for (const id of [1, 2]) expect((await clearHistory({ root: A, id })).changes).toHaveLength(1)
  })

  it('lets no attachment go for good that a copy beside a log in the history uses', async () => {
    const { A, builder, project, pictured } = await twoMachines()
    const twin = await builder.session({ cwd: project, image: IMAGE })
    builder.save()
    moveTurnsToCopy(twin.path)
    await take(A, twin.id)
    const moved = await removeSessions({
      root: A,
      selection: { ids: [pictured.id] },
      into: `${A}.dshpack`,
      force: true,
    })
    expect(moved.attachments).toBe(0)
  })

  const HIDING_PLACES: Record<string, (log: string, root: string) => unknown> = {
    'a copy beside another log': moveTurnsToCopy,
    'a copy with a damaged header': (log) => {
      moveTurnsToCopy(log)
      edit(join(dirname(log), 'session (conflicted copy).jsonl.zstd'), (bytes) => flipped(bytes, 1))
    },
    'a copy whose log has gone': (log) => fs.renameSync(log, `${log}.bak`),
    'a log that lies too deep': (log) => {
      put(join(dirname(log), 'old', basename(log)), fs.readFileSync(log))
      remove(log)
    },
    'a log that is set aside': (log, root) => {
      put(join(root, '.dsh-pack/quarantine', `0-${basename(log)}`), fs.readFileSync(log))
      remove(log)
    },
    'a log that a damaged length makes look torn': (log) =>
      edit(log, (bytes) => {
        const [headerEnd] = frameEnds(bytes)
        const longBlock = Buffer.from('28b52ffd0058f8ff0f', 'hex')
        return Buffer.concat([bytes.subarray(0, headerEnd), longBlock, bytes.subarray(headerEnd)])
      }),
  }

  it.each(Object.keys(HIDING_PLACES))('leaves an attachment, and calls it used, for %s', async (place) => {
    const { A, builder, project, pictured } = await twoMachines()
    const twin = await builder.session({ cwd: project, image: IMAGE })
    builder.save()
    HIDING_PLACES[place](twin.path, A)
    expect((await take(A, pictured.id)).attachments).toBe(0)
    expect((await usage({ root: A })).kinds.find(({ kind }) => kind === 'unused-attachments')?.files).toBe(0)
  })

  it("is not held up by a plugin's own files, or by damage that has been set aside", async () => {
    const { A, archived, pictured } = await twoMachines()
    put(join(dirname(archived.path), 'notes.jsonl'), '{"note":1}\n')
    put(join(A, '.dsh-pack/quarantine/0-session.jsonl.zstd'), flipped(fs.readFileSync(archived.path), -6))
    expect((await take(A, pictured.id)).attachments).toBe(1)
  })

  it('refuses a session that has a second copy, which would show in its place', async () => {
    const { A, archived } = await twoMachines()
    copy(dirname(archived.path), `${dirname(archived.path)}.bak`)
    await expect(take(A, archived.id)).rejects.toMatchObject({ code: 'unsafe-plan' })
  })

  it('takes an attachment, under all its names, with its last user', async () => {
    const { A, builder, project, pictured } = await twoMachines()
    const bytes = Buffer.from('one file')
    const first = await builder.session({ cwd: project, image: IMAGE, file: { name: 'a.txt', bytes } })
    const second = await builder.session({ cwd: project, file: { name: 'b.txt', bytes } })
    builder.save()
    expect((await take(A, first.id)).attachments).toBe(0)
    expect(attachmentsIn(A)).toHaveLength(4)
    expect((await take(A, second.id, pictured.id)).attachments).toBe(2)
    expect(attachmentsIn(A)).toEqual([])
  })

  it.each(['body', 'header', 'unreadable', 'later format'])('keeps attachments in doubt: %s', async (fault) => {
    const { A, pictured, archived } = await twoMachines()
    if (fault === 'body') edit(archived.path, (bytes) => flipped(bytes, -6))
    if (fault === 'header') edit(archived.path, (bytes) => flipped(bytes, 20))
    if (fault === 'later format') await reheader(A, archived.path, { version: 9 })
    const result = await withoutPermission(fault === 'unreadable' ? [archived.path] : [], () => take(A, pictured.id))
    expect([result.attachments, attachmentsIn(A).length]).toEqual([0, 1])
    expect(result.notes.join()).toContain(archived.id)
  })

  it('does not undo over a session that has come back by hand and been worked on', async () => {
    const { A, archived } = await twoMachines()
    const bytes = fs.readFileSync(archived.path)
    await take(A, archived.id)
    put(archived.path, bytes)
    await work(A, archived.id)
    await expect(undo({ root: A })).rejects.toMatchObject({ code: 'work-since' })
  })

  it('keeps for good a new file that its undo has to replace', async () => {
    const { A, archived } = await twoMachines()
    const notes = join(dirname(archived.path), 'notes.md')
    put(notes, 'first')
    await take(A, archived.id)
    put(notes, 'written since')
    await undo({ root: A })
    expect((await listHistory({ root: A })).changes).toMatchObject([{ kind: 'undo', onlyCopyOf: [archived.id] }])
  })

  it('records how far the work had got', async () => {
    const { at, A, archived } = await twoMachines()
    const [behind, other] = [copy(A, at('behind')), copy(A, at('other'))]
    await work(A, archived.id)
    await work(A, archived.id)
    const opened = copy(A, at('opened'))
    await work(opened, archived.id, opening)
    await work(other, archived.id)
    await take(A, archived.id)
    const loses = async (root: string) => {
      const { logs } = await readRoot(root, new Job())
      const own = logs.filter(({ header }) => header?.id === archived.id)
      return hasWorkBeyond(readRemovals(A).get(archived.id)!, own)
    }
    expect([await loses(behind), await loses(opened), await loses(other)]).toEqual([false, false, true])
  })
})

describe('a backup after a removal', () => {
  it('raises no alarm, keeps the last copy, and does raise one if the session comes back and vanishes', async () => {
    const { A, repository, night, plain } = await backedUp()
    const bytes = fs.readFileSync(plain.path)
    await take(A, plain.id)
    await clearHistory({ root: A, id: 1 })
    expect((await night()).problems).toEqual([])
    await prune({ root: A, repository, keepLast: 1 })
    await restore({ root: A, source: repository, selection: { ids: [plain.id] } })
    expect(fs.readFileSync(logOf(A, plain.id))).toEqual(bytes)

    await night()
    remove(plain.path)
    expect(codesOf(await night())).toEqual(['source-gone'])
  })

  it('works when no session is left', async () => {
    const { A, builder, project, night } = await backedUp()
    await builder.session({ cwd: project, image: picture('late') })
    await removeSessions({ root: A, selection: { all: true } })
    expect(await night()).toMatchObject({ sessions: 0, problems: [] })
  })
})
