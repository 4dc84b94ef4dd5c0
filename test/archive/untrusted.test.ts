import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { extract, pack } from 'tar-stream'
import { describe, expect, it } from 'vitest'
import { RootBuilder } from '../../fixtures/root-builder.js'
import { Random } from '../../src/jobs/bench/random.js'
import { restore, verify } from '../../src/index.js'
import { Checksum } from '../../src/system/checksum.js'
import { collect } from '../../src/system/chunks.js'
import { filesIn, flipped, scratch, tree } from '../support/files.js'
import { carry, exportAll, IMAGE, logOf, twoMachines, work } from '../support/roots.js'

type Entry = { name: string; bytes: Buffer; type?: string; linkname?: string }

async function unpack(path: string) {
  const entries: Entry[] = []
  for await (const entry of fs.createReadStream(path).pipe(extract()))
    entries.push({ name: entry.header.name, bytes: await collect(entry) })
  return entries
}

async function repack(path: string, entries: Entry[]) {
  const tar = pack()
  for (const { bytes, ...header } of entries) tar.entry(header, bytes)
  tar.finalize()
  fs.writeFileSync(path, await collect(tar))
}

/** Changes the metadata as someone who knows the format would, with every checksum made right. */
function forge(entries: Entry[], change: (manifest, trailer) => unknown) {
  const named = (name: string) => entries.find((entry) => entry.name === name)!
  const sum = (name: string) => new Checksum().update(named(name).bytes).hex
  const [manifest, trailer] = ['manifest.json', 'trailer.json'].map((name) => JSON.parse(named(name).bytes.toString()))
  change(manifest, trailer)
  named('manifest.json').bytes = Buffer.from(JSON.stringify(manifest))
  for (const entry of trailer.entries) entry.checksum = sum(entry.file)
  named('trailer.json').bytes = Buffer.from(JSON.stringify({ ...trailer, manifestChecksum: sum('manifest.json') }))
  named('trailer.xxh64').bytes = Buffer.from(`${sum('trailer.json')}\n`)
  return entries
}

const extra =
  (name: string, more = {}) =>
  (entries: Entry[]) =>
    entries.toSpliced(1, 0, { name, bytes: Buffer.alloc(0), ...more })

describe('a hostile or broken archive', () => {
  it.each<[string, (entries: Entry[]) => Entry[], RegExp]>([
    ['a symbolic link', extra('sessions/9', { type: 'symlink', linkname: 'elsewhere' }), /symbolic link/],
    ['a hard link', extra('sessions/9', { type: 'link', linkname: 'manifest.json' }), /hard link/],
    ['an entry that escapes', extra('../escaped'), /outside/],
    ['an entry that is not in its list of contents', extra('.credentials.yaml'), /not in its list of contents/],
    ['an entry that repeats', (entries) => entries.toSpliced(1, 0, entries[1]), /is there twice/],
    ['an entry that is missing', (entries) => entries.toSpliced(1, 1), /is missing/],
    ['no trailer', (entries) => entries.slice(0, -2), /cut short/],
    ['a later format', (entries) => forge(entries, (manifest) => (manifest.version = 3)), /version 3/],
    [
      'a header that disagrees',
      (entries) => forge(entries, (manifest) => (manifest.sessions[0].logs[0].header.createdAt = 5)),
      /the header of .* does not match/,
    ],
    [
      'a session under another id',
      (entries) => forge(entries, (manifest) => (manifest.sessions[0].id = '../x')),
      /the headers of session/,
    ],
    [
      'an attachment name that escapes',
      (entries) =>
        forge(entries, (_, trailer) =>
          trailer.entries[0].facts.attachments.push({ sha256: 'a'.repeat(64), name: '../../x' }),
        ),
      /attachments/,
    ],
    [
      'a forged attachment',
      (entries) =>
        forge(
          entries.map((entry) => (entry.bytes.equals(IMAGE) ? { ...entry, bytes: flipped(IMAGE, 0) } : entry)),
          () => {},
        ),
      /does not match its name/,
    ],
  ])('with %s is refused, and nothing is written', async (_, change, message) => {
    const { at, A, B, toB } = await twoMachines()
    const source = await exportAll(A)
    await repack(source, change(await unpack(source)))
    const before = tree(at(), { history: true })
    await expect(restore({ source, root: B, ...toB })).rejects.toMatchObject({
      message: expect.stringMatching(message),
      exitStatus: 1,
    })
    expect([tree(at(), { history: true }), fs.existsSync(B), fs.existsSync(at('b'))]).toEqual([before, false, false])
  })

  it('changes nothing even if the damage is in a session that is not needed', async () => {
    const { A, B, toB, plain, pictured } = await twoMachines()
    await carry(A, B, toB)
    await work(A, plain.id)
    const source = await exportAll(A)
    const bytes = fs.readFileSync(source)
    fs.writeFileSync(source, flipped(bytes, bytes.indexOf(fs.readFileSync(pictured.path)) + 500))
    const before = tree(B, { history: true })
    await expect(restore({ source, root: B, selection: { ids: [plain.id] } })).rejects.toMatchObject({
      code: 'bad-archive',
    })
    expect(tree(B, { history: true })).toEqual(before)
  })
})

it('catches every flipped byte, every missing byte and every cut', async () => {
  const at = scratch()
  const builder = new RootBuilder(at('root-a'))
  await builder.session({ cwd: at(), title: 'One', image: IMAGE, scale: 0.001 })
  const bytes = fs.readFileSync(await exportAll(builder.save()))
  const random = new Random(1)
  const isCaught = (altered: Buffer) => {
    fs.writeFileSync(at('x.dshpack'), altered)
    return verify({ paths: [at('x.dshpack')] }).then(
      ({ problems }) => problems.length > 0,
      ({ code }) => code !== 'internal',
    )
  }
  expect(await isCaught(bytes)).toBe(false)

  const missed = []
  for (let offset = 0; offset < bytes.length; offset++) {
    const altered = [
      flipped(bytes, offset, random.between(0, 7)),
      random.pick([bytes.subarray(0, offset), Buffer.concat([bytes.subarray(0, offset), bytes.subarray(offset + 1)])]),
    ]
    for (const each of altered) if (!(await isCaught(each))) missed.push(offset)
    if (offset % 97 === 0)
      await expect(restore({ source: at('x.dshpack'), root: at('root-b') })).rejects.toMatchObject({ exitStatus: 1 })
  }
  expect([missed, filesIn(at('root-b'))]).toEqual([[], []])
})

it("writes a file that lay beside a log only into its own session's folder, and never as a log or a credential", async () => {
  const { at, A, B, plain, pictured } = await twoMachines()
  const home = 'sessions/project/session'
  const paths = [
    'cordis.patch.yml',
    `${home}/../../../cordis.patch.yml`,
    `${home}/session.v4.jsonl.zstd`,
    `${home}/.env`,
    `sessions/project/${pictured.id}/kept`,
    `${home}/KEPT`,
    `${home}/kept/inside`,
  ]
  for (const index of paths.keys()) fs.writeFileSync(`${plain.path}.${index}`, 'forged')
  const source = await exportAll(A)
  const rename = (manifest) => manifest.files.forEach((file, index) => (file.path = paths[index]))
  await repack(source, forge(await unpack(source), rename))
  expect((await restore({ source, root: B })).notes).toHaveLength(paths.length - 1)
  const written = filesIn(at()).filter((path) => !path.startsWith(A) && fs.readFileSync(path, 'utf8') === 'forged')
  expect(written).toEqual([join(dirname(logOf(B, plain.id)), 'kept')])
})
