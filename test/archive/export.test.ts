import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { Writable } from 'node:stream'
import { expect, it } from 'vitest'
import { put, RootBuilder } from '../../fixtures/root-builder.js'
import { encodeFrames } from '../../src/jobs/bench/transcript.js'
import { frameEnds } from '../../src/frames/scanner.js'
import { exportSessions, inspect, restore, verify } from '../../src/index.js'
import { edit, filesIn, flipped, folder, remove, scratch, tree } from '../support/files.js'
import { needs } from '../support/platform.js'
import { codesOf, exportAll, logOf, twoMachines } from '../support/roots.js'

const all = { all: true }

it('holds the chosen sessions and nothing of any other, nor any secret', async () => {
  const { at, A, plain, child, pictured, archived } = await twoMachines({ cache: 'both' })
  for (const name of ['.credentials.yaml', '.env', 'storages/schedule.json']) put(at('root-a', name), 'TOP-SECRET')
  await exportSessions({ root: A, selection: { ids: [plain.id] }, output: at('one') })

  const text = fs.readFileSync(at('one'), 'utf8')
  for (const other of [pictured.id, archived.id, '项目', '看图', 'Old idea', 'workingDirectory'])
    expect(text).not.toContain(other)
  expect(fs.readFileSync(await exportAll(A), 'utf8')).not.toContain('TOP-SECRET')
  const { sessions, attachments } = await inspect({ source: at('one') })
  expect([sessions.map(({ id, mark }) => [id, mark]), attachments]).toEqual([
    [
      [child.id, null],
      [plain.id, 'pinned'],
    ],
    0,
  ])
})

it('is private, and a plain tar from which tar alone gets the logs back', async (test) => {
  needs(test, 'file modes', 'POSIX programs')
  const { at, A, plain } = await twoMachines()
  const archive = await exportAll(A)
  expect(fs.statSync(archive).mode & 0o777).toBe(0o600)
  execFileSync('tar', ['xf', archive, '-C', folder(at('out'))])
  const { file } = JSON.parse(fs.readFileSync(at('out', 'manifest.json'), 'utf8')).sessions.find(
    ({ id }) => id === plain.id,
  ).logs[0]
  expect(fs.readFileSync(at('out', file))).toEqual(fs.readFileSync(plain.path))
})

it('does not overwrite unasked, and leaves no file when it is stopped', async () => {
  const { at, A } = await twoMachines()
  const output = at('out', 'a.dshpack')
  put(output, 'mine')
  await expect(exportSessions({ root: A, selection: all, output })).rejects.toMatchObject({ code: 'output-exists' })
  const controller = new AbortController()
  const stopped = exportSessions({
    root: A,
    selection: all,
    output,
    overwrite: true,
    signal: controller.signal,
    onProgress: () => controller.abort(),
  })
  await expect(stopped).rejects.toMatchObject({ code: 'interrupted' })
  expect([filesIn(at('out')), fs.readFileSync(output, 'utf8')]).toEqual([[output], 'mine'])
})

it('names damage, and exports the rest', async () => {
  const { at, A, B, toB, plain, child, pictured, archived } = await twoMachines()
  const damagedAt = frameEnds(fs.readFileSync(plain.path))[1]
  edit(plain.path, (bytes) => flipped(bytes, frameEnds(bytes)[2] - 1))
  edit(archived.path, (bytes) => flipped(bytes, 20))
  edit(child.path, (bytes) => bytes.subarray(0, -9))
  remove(at('root-a', 'attachments'))

  const exported = await exportSessions({ root: A, selection: all, output: at('x') })
  expect(exported.problems).toMatchObject([
    { code: 'damaged-log', session: plain.id, offset: damagedAt },
    { code: 'bad-first-frame', session: archived.id },
    { code: 'missing-attachment', session: pictured.id },
  ])
  const verified = await verify({ paths: [at('x')], deep: true })
  expect([codesOf(verified), verified.notes]).toEqual([codesOf(exported), [expect.stringMatching(/unfinished write/)]])

  expect(codesOf(await restore({ source: at('x'), root: B, ...toB })).sort()).toEqual(codesOf(exported).sort())
  expect(logOf(B, archived.id)).toBeUndefined()
  expect(filesIn(at('root-b', '.dsh-pack', 'quarantine')).map((path) => fs.readFileSync(path))).toEqual([
    fs.readFileSync(archived.path),
  ])
})

it('does not carry an attachment whose bytes do not match its name', async () => {
  const { at, A } = await twoMachines()
  edit(filesIn(at('root-a', 'attachments'))[0], () => 'something else')
  expect(codesOf(await exportSessions({ root: A, selection: all, output: at('x') }))).toEqual(['altered-attachment'])
  expect((await inspect({ source: at('x') })).attachments).toBe(0)
})

it.each([300, 3e6])('takes a consistent log while DSH cuts a torn tail of %i bytes and appends', async (tornBytes) => {
  const at = scratch()
  const builder = new RootBuilder(at('root-a'))
  const { id, path, transcript } = await builder.session({ cwd: at(), size: 5e6 })
  const wholeBytes = fs.statSync(path).size
  const torn = await encodeFrames([
    Array.from({ length: 1500 }, () => transcript.turn())
      .flat()
      .join(''),
  ])
  expect(torn.length).toBeGreaterThan(tornBytes)
  fs.appendFileSync(path, torn.subarray(0, tornBytes))
  const before = fs.readFileSync(path)

  const chunks: Buffer[] = []
  const output = new Writable({
    highWaterMark: 1,
    write(chunk, _, done) {
      if (chunk.length > 100_000 && !chunks.some(({ length }) => length > 100_000)) {
        fs.truncateSync(path, wholeBytes)
        fs.appendFileSync(path, before.subarray(frameEnds(before)[0], 900))
      }
      chunks.push(chunk)
      setImmediate(done)
    },
  })
  expect((await exportSessions({ root: builder.save(), selection: all, output })).problems).toEqual([])
  expect(fs.statSync(path).size).not.toBe(before.length)
  put(at('x'), Buffer.concat(chunks))
  await restore({ source: at('x'), root: at('root-b') })
  expect(fs.readFileSync(logOf(at('root-b'), id)).equals(before)).toBe(true)
})

it('writes nothing to the root', async () => {
  const { A } = await twoMachines()
  const before = tree(A, { history: true })
  await exportAll(A)
  expect(tree(A, { history: true })).toEqual(before)
})
