// Turns that lie in a source, but not in the log that DSH would read.
import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { gzipSync, zstdCompressSync } from 'node:zlib'
import { describe, expect, it } from 'vitest'
import { put } from '../../fixtures/root-builder.js'
import { frameEnds } from '../../src/frames/scanner.js'
import { backup, listSessions, restore, verify } from '../../src/index.js'
import { copy, edit, filesIn, flipped, remove, tree } from '../support/files.js'
import { backedUp } from '../support/repositories.js'
import {
  actionOf,
  append,
  aTurn,
  bodyOf,
  codesOf,
  expectHealthy,
  exportAll,
  linesOf,
  logOf,
  moveTurnsToCopy,
  textOf,
  twoMachines,
} from '../support/roots.js'
import { entriesOf, zipOf } from '../support/zips.js'

/** Copies a session's folder as a file manager does, and gives the log in the copy. */
function secondCopyOf(log: string) {
  return join(copy(dirname(log), `${dirname(log)} (copy)`), basename(log))
}

function moveTurnsToSecondCopy(log: string) {
  secondCopyOf(log)
  edit(log, (bytes) => bytes.subarray(0, frameEnds(bytes)[0]))
}

async function turnsIn(root: string, id: string) {
  return (await linesOf(logOf(root, id))).filter(({ type }) => type === 'turn/start').length
}

describe('a second copy of a session', () => {
  it.each(['folder', 'ZIP', 'archive', 'repository'])('gives its turns and their image: %s', async (kind) => {
    const { at, A, B, toB, pictured } = await twoMachines()
    const body = bodyOf(fs.readFileSync(pictured.path))
    moveTurnsToSecondCopy(pictured.path)
    const source = kind === 'folder' ? A : at('source')
    if (kind === 'ZIP') put(source, await zipOf(entriesOf(A)))
    if (kind === 'archive') await exportAll(A, source)
    if (kind === 'repository') await backup({ root: A, repository: source })
    if (kind !== 'folder') expect(codesOf(await verify({ paths: [source], deep: true }))).toEqual(['duplicate-session'])

    expect(codesOf(await restore({ source, root: B, ...toB }))).toEqual(['duplicate-session'])
    expect(bodyOf(fs.readFileSync(logOf(B, pictured.id)))).toEqual(body)
    expect(tree(join(B, 'attachments'))).toEqual(tree(join(A, 'attachments')))
    await expectHealthy(B)
  })

  it('gives its turns among loose logs, though it is the older file', async () => {
    const { at, B, toB, plain } = await twoMachines()
    put(at('loose', 'session.jsonl'), await textOf(plain.path))
    await append(plain.path, aTurn)
    put(at('loose', 'session (1).jsonl'), await textOf(plain.path))
    fs.utimesSync(at('loose', 'session (1).jsonl'), 1000, 1000)
    await restore({ source: at('loose'), root: B, ...toB })
    expect(await turnsIn(B, plain.id)).toBe(3)
  })

  it('is named where both went on, and can be had as a fork', async () => {
    const { A, B, toB, plain } = await twoMachines()
    await append(secondCopyOf(plain.path), aTurn)
    await append(plain.path, aTurn)
    expect(codesOf(await restore({ source: A, root: B, ...toB }))).toEqual(['spare-copy', 'duplicate-session'])
    const [source] = filesIn(join(B, '.dsh-pack/quarantine'))
    expect(actionOf(await restore({ source, root: B, onConflict: 'both' }), plain.id)).toBe('fork')
    expect((await listSessions({ root: B })).sessions.filter(({ turns }) => turns === 3)).toHaveLength(2)
  })
})

describe('a session that is restored by id from an earlier snapshot', () => {
  it.each([
    ['a copy beside its log', moveTurnsToCopy],
    ['a second copy of its folder', moveTurnsToSecondCopy],
  ])('has the turns and the image of %s', async (_, moveTurns) => {
    const { at, A, B, toB, pictured } = await twoMachines()
    const repository = at('repository')
    moveTurns(pictured.path)
    await backup({ root: A, repository })
    for (const folder of [dirname(pictured.path), `${dirname(pictured.path)} (copy)`]) remove(folder)
    await backup({ root: A, repository })

    const result = await restore({ source: repository, selection: { ids: [pictured.id] }, root: B, ...toB })
    expect(codesOf(result)).not.toContain('missing-attachment')
    expect(await turnsIn(B, pictured.id)).toBe(2)
    expect(tree(join(B, 'attachments'))).toEqual(tree(join(A, 'attachments')))
  })

  it('has the turns of a copy that was left beside its log when that was damaged', async () => {
    const { B, toB, repository, night, plain } = await backedUp()
    await append(plain.path, aTurn)
    fs.copyFileSync(plain.path, `${plain.path}.bak`)
    edit(plain.path, (bytes) => flipped(bytes, frameEnds(bytes)[0] + 20))
    await night()
    await restore({ source: repository, selection: { ids: [plain.id] }, root: B, ...toB })
    expect(await turnsIn(B, plain.id)).toBe(3)
  })
})

describe('a log that cannot be taken as it is', () => {
  const utf16 = (text: Buffer) => Buffer.from(`\ufeff${text.toString()}`, 'utf16le')

  it.each<[string, (text: Buffer) => Buffer | Promise<Buffer>, string]>([
    ['little.jsonl', utf16, 'UTF-16'],
    ['big.jsonl', (text) => utf16(text).swap16(), 'UTF-16'],
    ['login.jsonl.gz', (text) => gzipSync(text), 'gzipped'],
    ['unnamed.jsonl', (text) => gzipSync(text), 'gzipped'],
    ['whole.jsonl.zst', (text) => zstdCompressSync(text), 'form'],
    ['notepad.jsonl.txt', (text) => text, 'form'],
    ['dsh-session-3f2a.zip', (text) => zipOf([['session.jsonl', text]]), 'name it as the source'],
  ])('is reported in a folder and in a ZIP: %s', async (name, change, words) => {
    const { at, B, toB, plain, archived } = await twoMachines()
    put(at('loose', 'sound.jsonl'), await textOf(plain.path))
    put(at('loose', name), await change(await textOf(archived.path)))
    put(at('loose', 'other.jsonl'), utf16(Buffer.from('{"a":1}\n')))
    put(at('loose', 'other.jsonl.gz'), gzipSync('{"a":1}\n'))
    put(at('loose.zip'), await zipOf(entriesOf(at('loose'))))
    for (const source of [at('loose'), at('loose.zip')])
      expect(await restore({ source, root: B, ...toB })).toMatchObject({
        sessions: [{ id: plain.id }],
        problems: [{ code: 'unreadable-log', path: name, message: expect.stringContaining(words) }],
      })
  })

  it.each<[string, (bytes: Buffer) => Buffer]>([
    ['.gz', (bytes) => gzipSync(bytes)],
    [' (conflicted copy)', (bytes) => bytes],
  ])("is reported if it is all that a session's folder has: %s", async (suffix, change) => {
    const { A, B, toB, archived } = await twoMachines()
    put(archived.path + suffix, change(fs.readFileSync(archived.path)))
    remove(archived.path)
    expect(codesOf(await restore({ source: A, root: B, ...toB }))).toEqual(['unreadable-log'])
  })
})
