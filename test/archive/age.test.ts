import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { generateIdentity, identityToRecipient } from 'age-encryption'
import { describe, expect, it } from 'vitest'
import { exportSessions, inspect, restore, search, verify } from '../../src/index.js'
import { cli, lacks } from '../support/cli.js'
import { edit, flipped } from '../support/files.js'
import { codesOf, expectHealthy, exportAll, twoMachines } from '../support/roots.js'

async function encrypted() {
  const machines = await twoMachines()
  const { at, A } = machines
  const identity = await generateIdentity()
  const recipient = await identityToRecipient(identity)
  fs.writeFileSync(at('key'), `\ufeff# 我的密钥\r\n${identity}\r\n`)
  await exportSessions({ root: A, selection: { all: true }, output: at('x.age'), encryptTo: [recipient] })
  return { ...machines, identity, recipient, source: at('x.age'), identities: [at('key')] }
}

it('restores with the key, and shows nothing without it', async () => {
  const { B, toB, source, identities } = await encrypted()
  expect(fs.readFileSync(source, 'utf8')).not.toContain('login')
  await expect(inspect({ source })).rejects.toMatchObject({
    code: 'bad-key',
    hint: [expect.stringContaining('--identity')],
  })
  expect((await restore({ source, identities, root: B, ...toB })).sessions).toHaveLength(4)
  await expectHealthy(B)
})

it('writes nothing for a wrong key or an altered file', async () => {
  const { at, B, toB, source, identities } = await encrypted()
  fs.writeFileSync(at('other'), await generateIdentity())
  await expect(restore({ source, identities: [at('other')], root: B, ...toB })).rejects.toMatchObject({
    code: 'bad-key',
  })
  edit(source, (bytes) => flipped(bytes, -100))
  await expect(restore({ source, identities, root: B, ...toB })).rejects.toMatchObject({ code: 'bad-archive' })
  expect([codesOf(await verify({ paths: [source], identities })), fs.existsSync(B)]).toEqual([['bad-archive'], false])
})

it('takes a passphrase from the environment, and never repeats a secret', async () => {
  const { at, A, identity } = await encrypted()
  const env = (passphrase: string) => ({ env: { DSH_PACK_PASSPHRASE: passphrase } })
  expect(cli(['export', '--all', '--passphrase', '-o', at('p.age'), '--root', A], env('')).status).toBe(2)
  expect(cli(['export', '--all', '--passphrase', '-o', at('p.age'), '--root', A], env('正确 horse')).status).toBe(0)
  expect(cli(['verify', at('p.age')], env('正确 horse')).status).toBe(0)
  const failures = [
    cli(['inspect', at('p.age')], env('wrong horse')),
    cli(['inspect', at('x.age'), '--identity', identity]),
    cli(['export', '--all', '-o', at('y'), '--root', A, '--encrypt-to', identity]),
  ]
  expect(failures.map(({ status }) => status)).toEqual([1, 2, 2])
  for (const { stderr } of failures) expect(stderr).not.toMatch(/horse|AGE-SECRET/)
})

it('is a source for export and for the commands that read conversations', async () => {
  const { at, A, source, identities, plain } = await encrypted()
  const from = ['--from', source, '--identity', ...identities, '--root', at('none')]
  const commands = [
    ['export', plain.id, '-o', at('one.dshpack')],
    ['share', plain.id, '-o', at('one.md')],
    ['show', plain.id],
    ['search', 'login'],
  ]
  expect(commands.map((words) => cli([...words, ...from]).status)).toEqual([0, 0, 0, 0])
  expect((await inspect({ source: at('one.dshpack') })).sessions.map(({ id }) => id)).toContain(plain.id)

  const all = { root: A, selection: { all: true } }
  await exportSessions({ ...all, output: at('p.age'), passphrase: 'horse' })
  const again = ['export', '--all', '--from', at('p.age'), '-o', at('all.dshpack'), '--root', A]
  expect(cli(again, { env: { DSH_PACK_PASSPHRASE: 'horse' } }).status).toBe(0)
  await expect(exportSessions({ ...all, identities, output: at('plain') })).rejects.toMatchObject({ code: 'usage' })
  await expect(search({ root: A, identities, text: 'login' })).rejects.toMatchObject({ code: 'usage' })
})

describe.skipIf(lacks('age'))('the age command', () => {
  it('decrypts our archives, and we read what it encrypted', async () => {
    const { at, A, identity, recipient, source, identities } = await encrypted()
    fs.writeFileSync(at('plain-key'), identity)
    execFileSync('age', ['-d', '-i', at('plain-key'), '-o', at('decrypted'), source])
    execFileSync('age', ['-r', recipient, '-o', at('theirs.age'), await exportAll(A)])
    expect(await verify({ paths: [at('decrypted'), at('theirs.age')], identities, deep: true })).toMatchObject({
      problems: [],
      checked: [{ files: 5 }, { files: 5 }],
    })
  })
})
