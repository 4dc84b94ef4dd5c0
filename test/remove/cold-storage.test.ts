import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { picture, put } from '../../fixtures/root-builder.js'
import { frameEnds } from '../../src/frames/scanner.js'
import { clearHistory, listHistory, prune, removeSessions, restore, undo } from '../../src/index.js'
import { cli, cliJson } from '../support/cli.js'
import { edit, filesIn, flipped, tree } from '../support/files.js'
import { backedUp, controlClock, payloadOf, snapshotIds, withoutPermission } from '../support/repositories.js'
import { expectHealthy, IMAGE, twoMachines } from '../support/roots.js'

describe('remove --into', () => {
  it.each(['cold.dshpack', 'cold'])('frees the space, and the command that it prints undoes it: %s', async (name) => {
    const { at, A, plain } = await twoMachines()
    put(join(dirname(plain.path), 'notes', '笔记.md'), 'a plugin wrote this')
    const before = payloadOf(A)
    const moved = cliJson(['remove', '--all', '--into', at(name), '--root', A, '--force'])
    expect(moved).toMatchObject({ status: 0, into: at(name), attachments: 1 })
    expect(fs.statSync(at(name)).isDirectory()).toBe(name === 'cold')
    expect(payloadOf(A)).toEqual({ sessions: {}, attachments: {} })
    expect(Object.keys(tree(join(A, '.dsh-pack/history')))).toEqual(['1/freed.json'])

    const refusal = await undo({ root: A }).catch((error) => error)
    expect(refusal.hint[0]).toContain(moved.restoreCommand)
    const [, ...words] = moved.restoreCommand.split(' ').map((word: string) => word.replaceAll('"', ''))
    expect(cli([...words, '--force']).status).toBe(0)
    expect(payloadOf(A)).toEqual(before)
    await expectHealthy(A)
  })

  it.each(['cold.dshpack', 'cold'])('leaves in place what a restore would not bring back: %s', async (name) => {
    const { at, A, plain, archived } = await twoMachines()
    const beside = (file: string) => join(dirname(plain.path), file)
    const staying = ['.env', 'dropped/session.jsonl.zstd', 'report~1.txt'].map(beside)
    for (const path of [...staying, beside('notes.md')]) put(path, 'mine')
    fs.copyFileSync(archived.path, staying[1])
    const before = payloadOf(A)
    const { notes, snapshot } = await removeSessions({ root: A, selection: { ids: [plain.id] }, into: at(name) })
    expect(filesIn(dirname(plain.path)).sort()).toEqual(staying)
    for (const path of staying) expect(notes.join()).toContain(path)
    await restore({ root: A, source: at(name), snapshot: snapshot ?? undefined })
    expect(payloadOf(A)).toEqual(before)
  })

  it('takes a damaged log and a torn one as they are', async () => {
    const { at, A, plain, archived } = await twoMachines()
    edit(plain.path, (bytes) => flipped(bytes, -6))
    edit(archived.path, (bytes) => bytes.subarray(0, -3))
    const { sessions } = await removeSessions({ root: A, selection: { all: true }, into: at('cold.dshpack') })
    expect([sessions.length, filesIn(join(A, 'sessions'))]).toEqual([4, []])
  })

  it('names a blank session in the command, since a restore would leave it out', async () => {
    const { at, A, archived } = await twoMachines()
    edit(archived.path, (bytes) => bytes.subarray(0, frameEnds(bytes)[0]))
    const moved = await removeSessions({ root: A, selection: { archived: true }, into: at('cold.dshpack') })
    expect(moved.restoreCommand).toContain(archived.id)
  })

  it('is never pruned, even with --drop-deleted and weeks later', async () => {
    const { A, repository, night, pictured } = await backedUp()
    const before = payloadOf(A)
    const passDays = controlClock()
    const selection = { ids: [pictured.id] }
    const { snapshot } = await removeSessions({ root: A, selection, into: repository })
    for (let count = 0; count < 4; count++) {
      passDays(3)
      expect((await night({ keepLast: 1, dropDeleted: true })).problems).toEqual([])
    }
    await prune({ root: A, repository, keepLast: 1, dropDeleted: true })
    expect(await snapshotIds(repository)).toHaveLength(2)
    await restore({ root: A, source: repository, snapshot: snapshot!, selection })
    expect(payloadOf(A)).toEqual(before)
  })

  it('replaces a file only if asked, and never one that holds removed sessions', async () => {
    const { at, A, plain, archived } = await twoMachines()
    const into = at('cold.dshpack')
    put(into, 'mine')
    const first = { root: A, selection: { ids: [plain.id] }, into }
    await expect(removeSessions(first)).rejects.toMatchObject({ code: 'output-exists' })
    await removeSessions({ ...first, overwrite: true, dryRun: true })
    expect(fs.readFileSync(into, 'utf8')).toBe('mine')
    await removeSessions({ ...first, overwrite: true })
    const second = removeSessions({ root: A, selection: { ids: [archived.id] }, into, overwrite: true })
    await expect(second).rejects.toMatchObject({ code: 'output-exists' })
    for (const place of ['', '-', join(A, '.dsh-pack/history/9/cold.dshpack')])
      await expect(removeSessions({ ...first, into: place })).rejects.toMatchObject({ code: 'usage' })
  })

  it('removes nothing if the copy lacks a file', async () => {
    const { at, A, plain } = await twoMachines()
    const note = join(dirname(plain.path), 'note.txt')
    put(note, 'a plugin wrote this')
    const before = tree(A)
    const moving = () => removeSessions({ root: A, selection: { ids: [plain.id] }, into: at('cold.dshpack') })
    await expect(withoutPermission([note], moving)).rejects.toMatchObject({ code: 'bad-copy' })
    expect(tree(A)).toEqual(before)
  })

  it.each(['grows', 'gains a generation'])('removes nothing if a log %s after it was copied', async (change) => {
    const { at, A, archived } = await twoMachines()
    const onProgress = ({ phase, done }) => {
      if (phase !== 'Writing' || done > 0) return
      if (change === 'grows') fs.appendFileSync(archived.path, 'more')
      else fs.copyFileSync(archived.path, archived.path.replace('session.jsonl', 'session.v4.jsonl'))
    }
    const moving = removeSessions({ root: A, selection: { archived: true }, into: at('cold.dshpack'), onProgress })
    await expect(moving).rejects.toMatchObject({ code: 'root-changed' })
    expect([fs.existsSync(archived.path), (await listHistory({ root: A })).changes]).toEqual([true, []])
  })

  it('leaves an attachment that a session in the history needs, or that has other bytes than its name says', async () => {
    const { at, A, builder, project, pictured } = await twoMachines()
    const twin = await builder.session({ cwd: project, image: IMAGE })
    const altered = await builder.session({ cwd: project, image: picture('x') })
    builder.save()
    const image = filesIn(join(A, 'attachments')).find((path) => fs.statSync(path).size > IMAGE.length)!
    edit(image, (bytes) => flipped(bytes, 3))
    await removeSessions({ root: A, selection: { ids: [pictured.id] } })
    await removeSessions({ root: A, selection: { ids: [twin.id, altered.id] }, into: at('cold.dshpack') })
    await clearHistory({ root: A, id: 2 })
    await undo({ root: A })
    await expectHealthy(A)
    expect(fs.existsSync(image)).toBe(true)
  })
})
