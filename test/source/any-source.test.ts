import { createHash } from 'node:crypto'
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { Readable } from 'node:stream'
import { gzipSync } from 'node:zlib'
import { describe, expect, it } from 'vitest'
import { put, RootBuilder } from '../../fixtures/root-builder.js'
import { exportSessions, inspect, listSessions, restore, verify } from '../../src/index.js'
import { decodeName } from '../../src/sources/tree/entry-name.js'
import { copy, filesIn, flipped, folder, remove, scratch, tree } from '../support/files.js'
import {
  bodyOf,
  carry,
  codesOf,
  expectHealthy,
  exportAll,
  IMAGE,
  linesOf,
  logOf,
  textOf,
  twoMachines,
  work,
} from '../support/roots.js'
import { asFromWindows, entriesOf, type Entry, renamed, tarOf, zipOf } from '../support/zips.js'

const SHA256 = createHash('sha256').update(IMAGE).digest('hex')
const actionsOf = ({ sessions }) => sessions.map(({ action }) => action)

function saved(path: string, bytes: Buffer) {
  put(path, bytes)
  return path
}

describe('another DSH folder', () => {
  it.each<[string, (A: string) => Promise<string | Readable> | string]>([
    ['as it is', (A) => A],
    ['deep in a folder', (A) => dirname(dirname(dirname(copy(A, join(`${A}-disk`, 'Users', 'me', '.dsh')))))],
    ['in a ZIP', async (A) => saved(`${A}.zip`, await zipOf(entriesOf(A, 'Users/me/.dsh/')))],
    ['in a tar', async (A) => saved(`${A}.bin`, await tarOf(entriesOf(A, './')))],
    ['in a piped tar.gz', async (A) => Readable.from([gzipSync(await tarOf(entriesOf(A, '旧的/')))])],
    [
      'as a zipped archive',
      async (A) => saved(`${A}.zip`, await zipOf([['a.dshpack', fs.readFileSync(await exportAll(A))]])),
    ],
  ])('%s restores as its archive does', async (_, make) => {
    const { at, A, B, toB, pictured } = await twoMachines()
    const before = tree(A, { history: true })
    const result = await restore({ source: await make(A), root: B, ...toB })
    expect([result.problems, tree(A, { history: true })]).toEqual([[], before])
    await carry(A, at('by-archive'), toB)
    const listed = async (root: string) => (await listSessions({ root })).sessions
    expect(await listed(B)).toEqual(await listed(at('by-archive')))
    expect(bodyOf(fs.readFileSync(logOf(B, pictured.id)))).toEqual(bodyOf(fs.readFileSync(pictured.path)))
    await expectHealthy(B)
  })

  it('is inspected, verified and exported with the same selection', async () => {
    const { at, A, pictured } = await twoMachines()
    const source = saved(at('home.zip'), await zipOf(entriesOf(A)))
    const selection = { title: '看图' }
    expect(await inspect({ source, selection })).toMatchObject({
      sessions: [{ id: pictured.id, title: '看图', workspace: '项目' }],
      attachments: 1,
      problems: [],
    })
    expect(await verify({ paths: [source], deep: true })).toMatchObject({ problems: [], checked: [{ files: 4 }] })
    await exportSessions({ from: source, selection, output: at('one.dshpack'), root: at('none') })
    expect(await inspect({ source: at('one.dshpack') })).toMatchObject({ sessions: [{}], attachments: 1 })
    expect(fs.readFileSync(at('one.dshpack')).includes('my project')).toBe(false)
  })

  it.each([
    ['folder', dirname],
    ['log', (path: string) => path],
  ])('gives a session that is named by its %s its title and its image', async (_, named) => {
    const { B, toB, pictured } = await twoMachines()
    const result = await restore({ source: named(pictured.path), root: B, ...toB })
    expect(result).toMatchObject({ sessions: [{ id: pictured.id, title: '看图' }], problems: [] })
    await expectHealthy(B)
  })

  it.skipIf(process.platform === 'win32')('has no link followed, and gives no byte of its credentials', async () => {
    const { at, A, plain, pictured } = await twoMachines()
    fs.renameSync(dirname(pictured.path), at('outside'))
    fs.symlinkSync(at('outside'), dirname(pictured.path))
    put(join(A, '.credentials.yaml'), 'key: top-secret-value\n')
    fs.linkSync(join(A, '.credentials.yaml'), join(dirname(plain.path), 'notes.txt'))
    fs.linkSync(join(A, '.credentials.yaml'), join(dirname(plain.path), 'session.v3.jsonl.zstd'))
    const result = await exportSessions({
      from: A,
      selection: { all: true },
      output: at('x.dshpack'),
      root: at('none'),
    })
    expect(result.problems).toMatchObject([{ message: expect.stringContaining('is not followed') }])
    expect(result.sessions).toHaveLength(3)
    expect(fs.readFileSync(at('x.dshpack')).includes('top-secret-value')).toBe(false)
  })

  it("gives a project's .env that was attached to a session", async () => {
    const { A, B, toB, builder, project } = await twoMachines()
    await builder.session({ cwd: project, file: { name: '.env', bytes: Buffer.from('PORT=80') } })
    // DSH makes the two names of a file hard links.
    const [first, second] = filesIn(join(A, 'attachments')).filter((path) => fs.statSync(path).size === 7)
    remove(second)
    fs.linkSync(first, second)
    expect((await restore({ source: builder.save(), root: B, ...toB })).problems).toEqual([])
    expect(tree(join(B, 'attachments'))).toEqual(tree(join(A, 'attachments')))
  })

  it('is not guessed among several', async () => {
    const { at, A } = await twoMachines()
    const source = saved(at('two.zip'), await zipOf([...entriesOf(A, 'one/'), ...entriesOf(A, 'two/')]))
    await expect(inspect({ source })).rejects.toMatchObject({
      code: 'ambiguous',
      hint: [expect.any(String), 'one/', 'two/'],
    })
  })
})

describe("DSH's own export", () => {
  async function exported() {
    const machines = await twoMachines()
    const { plain, child, pictured } = machines
    const entries: Entry[] = [
      ['session.jsonl', await textOf(plain.path)],
      ['subagents/mangled_id/session.jsonl', await textOf(child.path)],
      ['subagents/mangled_id/session.jsonl', await textOf(pictured.path)],
      [`media/sha256:${SHA256}.png`, IMAGE],
    ]
    return { ...machines, entries }
  }

  it('goes by headers and hashes, and is compressed for a new root', async () => {
    const { at, B, toB, entries, plain } = await exported()
    const result = await restore({ source: saved(at('x.zip'), await zipOf(entries)), root: B, ...toB })
    expect([actionsOf(result), result.problems]).toEqual([['add', 'add', 'add'], []])
    expect(logOf(B, plain.id)).toMatch(/\.zstd$/)
    expect((await linesOf(logOf(B, plain.id))).slice(1)).toEqual((await linesOf(plain.path)).slice(1))
    await expectHealthy(B)
  })

  it('is taken unpacked, under the names that Windows gives', async () => {
    const { at, B, toB, entries } = await exported()
    for (const [name, bytes] of entries) put(at('unpacked', name.replace(':', '_')), bytes)
    const result = await restore({ source: at('unpacked'), root: B, ...toB })
    expect([actionsOf(result), result.problems]).toEqual([['add', 'add'], []])
    await expectHealthy(B)
  })

  it('equals the session on a disk, however it packs the events that it cites', async () => {
    const { at, A, plain } = await twoMachines()
    const lines = await linesOf(plain.path)
    const citing = lines.filter(({ sourceEventSeqs }) => sourceEventSeqs?.length > 2)
    for (const line of citing) line.sourceEventSeqs = [[line.sourceEventSeqs[0], line.sourceEventSeqs.at(-1)]]
    const zipped = () => zipOf([['session.jsonl', lines.map((line) => `${JSON.stringify(line)}\n`).join('')]])
    const restored = async () => actionsOf(await restore({ source: saved(at('x.zip'), await zipped()), root: A }))
    expect(await restored()).toEqual(['keep'])
    await work(A, plain.id)
    expect(await restored()).toEqual(['keep'])
    citing[0].sourceEventSeqs[0][1]--
    expect(await restored()).toEqual(['conflict'])
  })

  it('does not take an image for what its name says', async () => {
    const { at, B, toB, entries } = await exported()
    const source = saved(at('x.zip'), await zipOf(entries.with(3, [entries[3][0], flipped(IMAGE, 20)])))
    expect(codesOf(await verify({ paths: [source] }))).toEqual(['altered-attachment'])
    expect(codesOf(await restore({ source, root: B, ...toB }))).toEqual(['missing-attachment'])
    expect(fs.existsSync(join(B, 'attachments'))).toBe(false)
  })
})

describe('a bare log', () => {
  it('is taken under any name, with a byte-order mark, CRLF and a torn end', async () => {
    const { at, B, plain } = await twoMachines()
    const text = `\ufeff${(await textOf(plain.path)).toString().replaceAll('\n', '\r\n')}{"type":"tu`
    const result = await restore({ source: saved(at('登录 (1).txt'), Buffer.from(text)), root: B })
    expect(result).toMatchObject({ sessions: [{ action: 'add', title: 'Fix the login' }], problems: [] })
    expect(result.notes.join()).toContain('unfinished write')
    await expectHealthy(B)
  })

  it('is made plain for a plain root, and one that is damaged is set aside whole', async () => {
    const { at, A, B, toB, plain, pictured } = await twoMachines()
    await new RootBuilder(B, { seed: 9, compressed: false }).session({ cwd: folder(at('b')) })
    const bytes = fs.readFileSync(pictured.path)
    put(pictured.path, flipped(bytes, bytes.length - 10))
    expect(codesOf(await carry(A, B, toB))).toEqual(['damaged-log'])
    expect(logOf(B, plain.id)).toMatch(/\.jsonl$/)
    expect((await linesOf(logOf(B, plain.id))).slice(1)).toEqual((await linesOf(plain.path)).slice(1))
    expect(logOf(B, pictured.id)).toBeUndefined()
  })

  it('of many frames has the same bytes each time that it is read', async () => {
    const at = scratch()
    const { path, id } = await new RootBuilder(at('a'), { compressed: false }).session({ cwd: at(), size: 4e6 })
    const source = saved(at('x.zip'), await zipOf([['session.jsonl', fs.readFileSync(path)]]))
    await restore({ source, root: at('b') })
    expect((await textOf(logOf(at('b'), id))).equals(fs.readFileSync(path))).toBe(true)
    expect(actionsOf(await restore({ source, root: at('b') }))).toEqual(['keep'])
  })
})

describe('a hostile or broken ZIP or tar', () => {
  const claiming = (zip: Buffer, size: number) => {
    zip.writeUInt32LE(size, zip.indexOf('PK\x01\x02') + 24)
    return zip
  }

  it.each<[string, (entries: Entry[]) => Promise<Buffer>, string]>([
    [
      'a name that escapes',
      async (all) => renamed(await zipOf([...all, ['zz/zz/x', '']]), 'zz/zz/', '../../'),
      'bad-archive',
    ],
    ['a tar name that escapes', (all) => tarOf([...all, ['a/../../x', '']]), 'bad-archive'],
    ['half a ZIP', async (all) => (await zipOf(all)).subarray(0, 3000), 'bad-archive'],
    ['half a tar', async (all) => (await tarOf(all)).subarray(0, 3000), 'bad-archive'],
    ['a tar with no end', async (all) => (await tarOf(all)).subarray(0, -1024), 'bad-archive'],
    ['half a tar.gz', async (all) => gzipSync(await tarOf(all)).subarray(0, 3000), 'bad-archive'],
    ['a stated size past the ratio', async (all) => claiming(await zipOf(all), 2 ** 31), 'too-large'],
    ['no sessions', () => zipOf([['data.jsonl', '{"a":1}\n']]), 'not-a-source'],
    ['JSON that is no log', async () => Buffer.from('{"a":1}\n'), 'not-a-source'],
  ])('%s is refused, and nothing is written', async (_, make, code) => {
    const { at, A, B, toB } = await twoMachines()
    const source = saved(at('x'), await make(entriesOf(A)))
    await expect(restore({ source, root: B, ...toB })).rejects.toMatchObject({ code })
    expect(fs.existsSync(B)).toBe(false)
  })

  it('stops unpacking a gzip at the ratio', async () => {
    const zeros = gzipSync(Buffer.alloc(16 * 1024 ** 2))
    const source = Readable.from([gzipSync(await tarOf([['a', 'a']])), ...Array(20).fill(zeros)])
    await expect(inspect({ source })).rejects.toMatchObject({ code: 'too-large' })
  })

  it('costs only the log whose checksum or size is wrong', async () => {
    const { at, B, toB, plain, pictured, archived } = await twoMachines()
    const entries = await Promise.all(
      [plain, pictured, archived].map(async ({ id, path }, at): Promise<Entry> => [
        `${id}.jsonl`,
        await textOf(path),
        { compress: at === 0 },
      ]),
    )
    const zip = claiming(await zipOf(entries), 100)
    const source = saved(at('x.zip'), flipped(zip, zip.indexOf(entries[1][1]) + entries[1][1].length - 50))
    const result = await restore({ source, root: B, ...toB })
    expect(result.sessions).toMatchObject([{ id: archived.id }])
    expect(codesOf(result)).toEqual(['unreadable-log', 'unreadable-log'])
  })
})

describe('Chinese names', () => {
  it.each([
    ['GBK', 'bcbcc4dc', false, '技能'],
    ['GBK that is valid UTF-8 too', 'c4bfc2bc', true, '目录'],
    ['GBK that ends in a backslash', 'd55c', true, '誠'],
    ['UTF-8 with no flag', 'e68a80e883bd', true, '技能'],
    ['a Latin name from Unix', 'c3a9', false, 'é'],
  ])('are read from %s', (_, hex, isFromWindows, name) => {
    expect(decodeName(Buffer.from(hex, 'hex'), { isFromWindows })).toBe(name)
  })

  it('are read from a ZIP that Windows made, with backslashes', async () => {
    const { at, A } = await twoMachines()
    const zip = await zipOf([...entriesOf(A, 'NAME/'), ...entriesOf(A, 'other/')])
    const source = saved(at('x.zip'), asFromWindows(renamed(zip, 'NAME/', Buffer.from('bcbcc4dc5c', 'hex'))))
    await expect(inspect({ source })).rejects.toMatchObject({ hint: expect.arrayContaining(['技能/']) })
  })
})

it.each(['x.zip', 'x.MD', 'x.tar.gz'])('writes no archive under the name %s', async (name) => {
  const { at, A } = await twoMachines()
  await expect(exportAll(A, at(name))).rejects.toMatchObject({
    code: 'usage',
    hint: [expect.stringContaining('x.dshpack')],
  })
  expect(fs.existsSync(at(name))).toBe(false)
})
