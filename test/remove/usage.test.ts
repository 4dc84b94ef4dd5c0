import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { picture, put } from '../../fixtures/root-builder.js'
import { listSessions, removeSessions, usage } from '../../src/index.js'
import { edit, flipped, remove, tree } from '../support/files.js'
import { controlClock, sizeOf } from '../support/repositories.js'
import { reheader, twoMachines } from '../support/roots.js'

const bytesOf = (path: string) => fs.statSync(path).size

describe('usage', () => {
  it('puts each byte under one kind, and writes nothing', async () => {
    const { A, builder, project, plain, child, archived } = await twoMachines()
    const deleted = await builder.session({ cwd: project, image: picture('of a deleted session') })
    remove(deleted.path)
    await reheader(A, plain.path, { version: 1 })
    put(join(dirname(plain.path), 'note.txt'), '12345')
    await removeSessions({ root: A, selection: { ids: [archived.id] } })
    const before = tree(A, { history: true })

    const result = await usage({ root: A })
    expect(Object.fromEntries(result.kinds.map(({ kind, size }) => [kind, size]))).toMatchObject({
      superseded: bytesOf(plain.path),
      'beside-logs': 5,
      attachments: picture().length,
      'unused-attachments': picture('of a deleted session').length,
      history: sizeOf(join(A, '.dsh-pack/history')),
    })
    expect(result.size).toBe(sizeOf(A) - sizeOf(join(A, '.dsh-pack/removed')))
    const size = sizeOf(dirname(plain.path)) + bytesOf(child.path)
    expect(result.largest[0]).toMatchObject({ session: { id: plain.id }, sessions: 2, size })
    expect(result.workspaces[0]).toMatchObject({ path: project, title: 'my project', sessions: 2, size })
    expect(result.history).toMatchObject([{ id: 1, command: expect.stringContaining('undo --clear 1') }])
    expect(tree(A, { history: true })).toEqual(before)
  })

  it('counts by age what --before selects', async () => {
    const { A, plain } = await twoMachines()
    const [{ lastUsed }] = (await listSessions({ root: A, selection: { ids: [plain.id] } })).sessions
    controlClock()((lastUsed - Date.now()) / 86_400_000 + 40)
    const { ages, archived } = await usage({ root: A })
    expect([ages.map(({ sessions }) => sessions), archived.sessions]).toEqual([[4, 4, 0, 0], 1])
    for (const { days, sessions } of ages)
      expect((await listSessions({ root: A, selection: { before: `${days}d` } })).sessions).toHaveLength(sessions)
  })

  it('calls no attachment unused while a log cannot be read', async () => {
    const { A, pictured, archived } = await twoMachines()
    remove(pictured.path)
    edit(archived.path, (bytes) => flipped(bytes, -6))
    const { kinds, notes } = await usage({ root: A })
    expect(kinds.find(({ kind }) => kind === 'unused-attachments')?.files).toBe(0)
    expect(notes.join()).toContain(archived.id)
  })
})

describe('list', () => {
  it('sorts and limits, with each subagent under its parent', async () => {
    const { A, plain, child, pictured, archived } = await twoMachines()
    const ids = async (options: object) => (await listSessions({ root: A, ...options })).sessions.map(({ id }) => id)
    expect(await ids({ sort: 'size', limit: 1 })).toEqual([plain.id, child.id])
    expect(await ids({ sort: 'title' })).toEqual([plain.id, child.id, archived.id, pictured.id])
    expect(await ids({ selection: { archived: true } })).toEqual([archived.id])
    for (const bad of [{ limit: 0 }, { limit: NaN }, { sort: 'colour' }])
      await expect(ids(bad)).rejects.toMatchObject({ code: 'usage' })
  })
})
