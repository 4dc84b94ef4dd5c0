import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { describe, expect, it, vi } from 'vitest'
import { Random } from '../../src/jobs/bench/random.js'
import { withRootLock } from '../../src/changes/root-lock.js'
import { Checksum } from '../../src/system/checksum.js'
import { TRANSIENT } from '../../src/system/chunks.js'
import { parseTime } from '../../src/system/dates.js'
import { hostLabel } from '../../src/system/host.js'
import { isHeld, withLock } from '../../src/system/lock.js'
import { readFile } from '../../src/system/read.js'
import { rename } from '../../src/system/rename.js'
import { shellWord } from '../../src/system/words.js'
import { writeFile } from '../../src/system/write.js'
import { scratch } from '../support/files.js'
import { noise } from '../support/frames.js'

describe('a lock', () => {
  it('lets one of two in, and is free afterwards', async () => {
    const root = scratch()('root')
    await withRootLock(root, () =>
      expect(withRootLock(root, async () => {})).rejects.toMatchObject({ code: 'locked', exitStatus: 4 }),
    )
    expect(await withRootLock(root, async () => 'in')).toBe('in')
    expect(fs.existsSync(root)).toBe(false)
  })

  it('is not kept by a dead process, nor for ever by another machine', async () => {
    const child = spawn(process.execPath, ['-e', ''])
    await once(child, 'close')
    expect(isHeld(`${hostLabel()}.${child.pid}.0.${Date.now()}.x.lock`)).toBe(false)
    expect(isHeld(`${hostLabel()}.${process.ppid}.1.0.x.lock`)).toBe(false)
    expect([Date.now(), 0].map((since) => isHeld(`elsewhere.1.0.${since}.x.lock`))).toEqual([true, false])
  })

  const folderThatLists = (list) => ({ location: 'folder', list, add() {}, remove() {} })

  it("waits for several of the plugin's runs in a row", async () => {
    let listings = 0
    const list = () => (++listings < 20 ? [`elsewhere.1.0.${Date.now()}.brief_${listings}.lock`] : [])
    expect(await withLock(folderThatLists(list), async () => 'in')).toBe('in')
  })

  it("takes over the plugin's when it goes stale during the wait", async () => {
    const holder = `elsewhere.1.0.${Date.now() - 24 * 60 * 60 * 1000 + 200}.brief_x.lock`
    expect(
      await withLock(
        folderThatLists(() => [holder]),
        async () => 'in',
      ),
    ).toBe('in')
  })
})

it('writes transient chunks of any size, from files that are read side by side', async () => {
  const [at, random] = [scratch(), new Random(5)]
  const contents = [0, 100, 70_000, 262_144, 600_000].map((size) => noise(random, size))
  async function* inPieces(chunks) {
    for (const chunk of chunks)
      for (let start = 0; start < chunk.length;)
        yield chunk.subarray(start, (start += random.pick([1, 5000, 60_000, 90_000])))
  }
  await Promise.all(
    contents.map(async (bytes, index) => {
      fs.writeFileSync(at(`from${index}`), bytes)
      await writeFile(at(`to${index}`), inPieces(readFile(at(`from${index}`), 0, undefined, TRANSIENT)))
    }),
  )
  expect(contents.map((bytes, index) => bytes.equals(fs.readFileSync(at(`to${index}`))))).not.toContain(false)
})

it('gives one checksum however the input is cut', () => {
  for (const bytes of [0, 1, 131_072, 131_073].map((size) => noise(new Random(size), size)))
    expect(new Checksum().update(bytes.subarray(0, 7)).update(bytes.subarray(7)).hex).toBe(
      new Checksum().update(bytes).hex,
    )
  expect(new Checksum().hex).toBe('ef46db3751d8e999')
})

it('retries a rename that Windows refuses, over a read-only file too', async () => {
  const at = scratch()
  fs.writeFileSync(at('new'), 'new')
  fs.writeFileSync(at('old'), 'old', { mode: 0o400 })
  const refuse = () => {
    throw Object.assign(new Error('held by a scanner'), { code: 'EPERM' })
  }
  const spy = vi.spyOn(fs, 'renameSync').mockImplementationOnce(refuse).mockImplementationOnce(refuse)
  await rename(at('new'), at('old'), 'win32').finally(() => spy.mockRestore())
  expect(fs.readFileSync(at('old'), 'utf8')).toBe('new')
})

it('reads times with the year first, and refuses to guess at others', () => {
  const day = { start: new Date(2027, 0, 2).getTime(), end: new Date(2027, 0, 3).getTime() - 1 }
  for (const typed of ['2027-01-02', ' 2027/1/2', '2027年1月2日']) expect(parseTime(typed)).toEqual(day)
  expect(parseTime('2027-01-02T03:00:00Z')?.start).toBe(Date.UTC(2027, 0, 2, 3))
  expect(parseTime('7D', 8 * 86_400_000)?.start).toBe(86_400_000)
  for (const typed of ['01/02/2027', '2027-02-30', '7', '3m']) expect(parseTime(typed)).toBeUndefined()
})

it('quotes words for the shell of each system', () => {
  expect(shellWord("/a b/it's $(x)", 'linux')).toBe("'/a b/it'\\''s $(x)'")
  expect(['C:\\a b', "C:\\$x's"].map((word) => shellWord(word, 'win32'))).toEqual(['"C:\\a b"', "'C:\\$x''s'"])
})
