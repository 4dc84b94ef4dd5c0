import fs from 'node:fs'
import { Writable } from 'node:stream'
import { generateIdentity, identityToRecipient } from 'age-encryption'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { put } from '../../fixtures/root-builder.js'
import { archiveOf } from '../../src/sources/archive/write.js'
import { exportSessions, restore, verify } from '../../src/index.js'
import { openRoot } from '../../src/sources/root/open-root.js'
import { Job } from '../../src/system/job.js'
import { edit, filesIn, flipped } from '../support/files.js'
import { append, codesOf, logOf, reheader, twoMachines, work } from '../support/roots.js'

const selection = { all: true }

/** The disk silently alters one byte of the next file that is written. */
function rotWrittenByte(offset: number) {
  const { writevSync } = fs
  let position = 0
  const spy = vi.spyOn(fs, 'writevSync').mockImplementation((fd, parts) => {
    const bytes = Buffer.concat(parts)
    const within = offset - position
    position += bytes.length
    return writevSync(fd, [within >= 0 && within < bytes.length ? flipped(bytes, within) : bytes])
  })
  return () => spy.mockRestore()
}

it.each(['plain', 'encrypted'])('shows no %s archive that does not read back', async (kind) => {
  const { at, A } = await twoMachines()
  const encryptTo = kind === 'plain' ? [] : [await identityToRecipient(await generateIdentity())]
  const options = { root: A, selection, output: at('out', 'a.dshpack'), overwrite: true, encryptTo }
  const { size } = await exportSessions(options)
  const earlier = fs.readFileSync(options.output)

  for (let part = 0; part < 20; part++) {
    const stop = rotWrittenByte(Math.floor((part * (size - 100)) / 19))
    await expect(exportSessions(options).finally(stop)).rejects.toMatchObject({ code: 'bad-archive' })
  }
  expect([filesIn(at('out')), fs.readFileSync(options.output).equals(earlier)]).toEqual([[options.output], true])
})

it('ends no stream with a trailer if the reader would refuse the metadata', async () => {
  const { A } = await twoMachines()
  const sound = await openRoot(A, {}, new Job())
  const source = { ...sound, sessions: sound.sessions.map((session) => session.with({ modifiedAt: 0.5 })) }
  let text = ''
  const stream = async () => {
    for await (const chunk of archiveOf(source, new Job())) text += chunk.toString('latin1')
  }
  await expect(stream()).rejects.toMatchObject({ code: 'bad-archive', message: expect.stringContaining('modifiedAt') })
  expect(text).not.toContain('trailer.json')
})

describe('one log costs no other session', () => {
  /** Exports to a stream, which reads nothing back, and restores that. `meanwhile` runs once the logs are listed. */
  async function carried(machines: Awaited<ReturnType<typeof twoMachines>>, meanwhile = () => {}) {
    const { at, A, B, pictured } = machines
    const chunks = []
    const output = new Writable({ write: (chunk, _, done) => done(void chunks.push(chunk)) })
    const pending = [meanwhile]
    const onProgress = ({ phase }) => phase === 'Exporting' && pending.pop()?.()
    const { problems } = await exportSessions({ root: A, selection, output, onProgress })
    put(at('x'), Buffer.concat(chunks))
    expect(codesOf(await verify({ paths: [at('x')], deep: true }))).not.toContain('bad-archive')
    await restore({ source: at('x'), root: B })
    expect(fs.readFileSync(logOf(B, pictured.id))).toEqual(fs.readFileSync(pictured.path))
    return problems
  }

  it.each(['0.5', '1e300', '-7', '99999999999999999999'])('with a seq of %s', async (seq) => {
    const machines = await twoMachines()
    await append(machines.plain.path, () => [`{"type":"session/title","seq":${seq},"data":{"title":"x"}}\n`])
    expect(await carried(machines)).toMatchObject([{ code: 'damaged-log', session: machines.plain.id }])
  })

  it.each(['emptied', 'replaced'])('if it is %s after it was listed', async (how) => {
    const machines = await twoMachines()
    const { at, A, plain } = machines
    await work(A, plain.id)
    const other = await reheader(A, plain.path, { createdAt: 5 }, at('other'))
    const change = () => edit(plain.path, () => (how === 'emptied' ? '' : fs.readFileSync(other)))
    expect(await carried(machines, change)).toMatchObject([{ code: 'log-changed', session: plain.id }])
  })

  it.each([
    ['start', 0, 'unreadable-log'],
    ['middle', 1_500_000, 'damaged-log'],
    ['end', 2_999_000, 'unreadable-log'],
  ])('with a bad sector at its %s', async (_, sector, code) => {
    const machines = await twoMachines()
    const { id, path } = await machines.builder.session({ cwd: machines.project, size: 3e6 })
    const { ino } = fs.statSync(path)
    const { readSync } = fs
    const spoil = () => {
      const spy = vi.spyOn(fs, 'readSync').mockImplementation((fd, buffer, at, length, position) => {
        if (position <= sector && sector < position + length && fs.fstatSync(fd).ino === ino)
          throw Object.assign(new Error('EIO'), { code: 'EIO', syscall: 'read' })
        return readSync(fd, buffer, at, length, position)
      })
      onTestFinished(() => spy.mockRestore())
    }
    expect(await carried(machines, spoil)).toMatchObject([
      { code, session: id, message: expect.stringContaining('input/output error') },
    ])
  })
})
