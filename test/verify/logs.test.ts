import fs from 'node:fs'
import { expect, it } from 'vitest'
import { frameEnds } from '../../src/frames/scanner.js'
import { verify } from '../../src/index.js'
import { edit, flipped, folder } from '../support/files.js'
import { exportAll, twoMachines } from '../support/roots.js'

it('gives the byte offset of torn and corrupt logs, and decodes when asked', async () => {
  const { A, plain, child, pictured, archived } = await twoMachines()
  const [plainEnds, childEnds, picturedEnds, archivedEnds] = [plain, child, pictured, archived].map(({ path }) =>
    frameEnds(fs.readFileSync(path)),
  )
  expect(await verify({ paths: [A], deep: true })).toMatchObject({
    problems: [],
    checked: [{ kind: 'logs', files: 4 }],
  })
  edit(plain.path, (bytes) => bytes.subarray(0, -3))
  edit(child.path, (bytes) => Buffer.concat([bytes, Buffer.alloc(100)]))
  edit(pictured.path, (bytes) => flipped(bytes, picturedEnds[2] - 1))
  edit(archived.path, (bytes) => bytes.subarray(0, archivedEnds[3]))

  const found = async (deep: boolean) =>
    (await verify({ paths: [plain, child, pictured, archived].map(({ path }) => path), deep })).problems.map(
      ({ code, offset }) => [code, offset],
    )
  const framing = [
    ['torn-log', plainEnds.at(-2)],
    ['damaged-log', childEnds.at(-1)],
  ]
  expect(await found(false)).toEqual(framing)
  expect(await found(true)).toEqual([...framing, ['damaged-log', picturedEnds[1]]])
})

it('does not call a folder with no logs whole', async () => {
  const { at } = await twoMachines()
  await expect(verify({ paths: [folder(at('empty'))] })).rejects.toMatchObject({ code: 'not-a-source' })
})

it('does not pass over an archive in a folder', async () => {
  const { at, A } = await twoMachines()
  edit(await exportAll(A), () => '')
  expect((await verify({ paths: [at()] })).problems).toMatchObject([{ code: 'bad-archive' }])
})
