import fs from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { put } from '../../fixtures/root-builder.js'
import { restore, share } from '../../src/index.js'
import { Random } from '../../src/jobs/bench/random.js'
import { Masker } from '../../src/secrets/masker.js'
import { cli, lacks } from '../support/cli.js'
import { append, expectHealthy, IMAGE, linesOf, logOf } from '../support/roots.js'
import { decodedByOthers, piecesIn, prompt, reply, rootWith, streamed, toolUse } from './support.js'

const random = new Random(3)
const made = (length: number, letters = 'abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789') =>
  Array.from({ length }, () => random.pick([...letters])).join('')
const key = () => `sk-${made(32, '0123456789abcdef')}`
const SECRETS = {
  streamed: key(),
  onlyInDeltas: key(),
  escaped: `ghp_${made(36)}`,
  inFile: key(),
  inLongLine: key(),
  inAddress: `${made(11)}7`,
  namedInSubagent: `${made(13)}7`,
  own: `${made(9)}"\\${made(9)}`,
  ownCutShort: made(30),
  pem: made(64),
}

async function leakyRoot(version: number) {
  const escapes = [...SECRETS.escaped].map((letter) => `\\u00${letter.charCodeAt(0).toString(16)}`).join('')
  const built = await rootWith({
    version,
    image: IMAGE,
    title: `Use ${SECRETS.streamed.slice(0, 20)}`,
    file: { name: 'notes.txt', bytes: Buffer.from(`\uFEFF密钥 ${SECRETS.inFile}\r\n`, 'utf16le') },
    before: (log) => [
      log.event('permission/preset', { preset: 'danger-full-access' }),
      log.event('sandbox/mode', { mode: 'danger-full-access' }),
      log.event('approval/policy', { policy: 'never' }),
    ],
    then: (log) => [
      prompt(log, 'Speak like a pirate', {
        kind: 'agent-instructions',
        form: 'instructions',
        baseline: true,
        changes: [],
      }),
      ...streamed(log, `Take ${SECRETS.streamed} for it`, true),
      ...streamed(log, `Or ${SECRETS.onlyInDeltas} then`, false),
      toolUse(
        log,
        `{"command":"echo ${escapes}"}`,
        `     1\t-----BEGIN RSA PRIVATE KEY-----\n     2\t${SECRETS.pem}\n`,
      ),
      toolUse(
        log,
        { body: JSON.stringify({ is: SECRETS.own }) },
        `postgres://me:${SECRETS.inAddress}@db.example.org/app`,
      ),
      reply(
        log,
        `On db.example.org it is ${SECRETS.namedInSubagent}, or ${SECRETS.ownCutShort.slice(0, 14)} and so on`,
      ),
      log.event('plugin:note', { [SECRETS.streamed]: SECRETS.streamed }, { ignorable: true }),
      prompt(log, `${'word '.repeat(version === 0 ? 1e6 : 1)}${SECRETS.inLongLine}`),
    ],
  })
  await built.builder.delegate(built, { then: (log) => [toolUse(log, { password: SECRETS.namedInSubagent }, 'ok')] })
  built.builder.save()
  put(join(built.root, '.credentials.yaml'), `refs:\n  A: '${SECRETS.own}'\n  B: ${SECRETS.ownCutShort}\n`)
  return built
}

function leaksIn(text: string) {
  return Object.entries(SECRETS).flatMap(([name, secret]) => (piecesIn(text, secret).length > 0 ? [name] : []))
}

describe.skipIf(lacks('tar', 'zstd')).each([0, 4])('format version %i', (version) => {
  it('leaves no piece of a secret in any kind of file', async () => {
    const { root, id, at } = await leakyRoot(version)
    const unmasked = await share({ root, id, output: at('unmasked.dshpack'), scan: false })
    expect(leaksIn(decodedByOthers(unmasked.output))).toEqual(Object.keys(SECRETS))

    for (const name of ['a.md', 'a.HTML', 'a.dshpack']) {
      const { output, masked, ...result } = await share({ root, id, output: at(name) })
      const content = result.fork ? decodedByOthers(output) : fs.readFileSync(output, 'utf8')
      expect([name, leaksIn(content + JSON.stringify(masked))]).toEqual([name, []])
      expect(content).toMatch(/Take \[masked-\d+\] for it/)
      expect(content).toContain('On db.example.org it is')
      expect(content).not.toMatch(/pirate|danger-full-access/)
      expect(masked.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['deepseek', 'github', 'own-credential']))
    }
  })
})

it('makes a fork that lives beside its source, with its image and without a file that cannot be searched', async () => {
  const file = { name: 'a.zip', bytes: Buffer.from('PK\0\0packed') }
  const { root, id, at } = await rootWith({ version: 4, image: IMAGE, file, mark: 'archived' })
  const { output, fork, notes } = await share({
    root,
    id,
    output: at('a.dshpack'),
    alsoMask: ['assistant1', 'completed'],
  })
  expect(notes.join()).toMatch(/a\.zip is left out.*1 image.*No scanner/)
  const { problems, sessions } = await restore({ source: output, root })
  expect([problems, sessions]).toMatchObject([[], [{ id: fork, title: 'A title' }]])
  expect((await linesOf(logOf(root, fork!)))[0]).toMatchObject({ parentSession: id, isSeeded: true })
  await expectHealthy(root)
})

it('leaves out what DSH recalled from other sessions, which `show` does not let the user check', async () => {
  const source = { kind: 'session-reference', form: 'recall', version: 1, references: [] }
  const { root, id, at } = await rootWith({ version: 4, then: (log) => [prompt(log, 'The salaries are', source)] })
  const { output, fork } = await share({ root, id, output: at('a.dshpack') })
  await restore({ source: output, root })
  const lines = JSON.stringify(await linesOf(logOf(root, fork!)))
  expect([lines.includes('session-reference'), lines.includes('salaries')]).toEqual([true, false])
})

it("masks a secret that looks like one of DSH's own words, and leaves those", async () => {
  const [phrase, word, digest] = ['correct-horse-battery', 'tangerine', made(64, '0123456789abcdef')]
  const { root, id, at } = await rootWith({
    version: 4,
    image: IMAGE,
    then: (log) => [
      log.event('approval/asked', { id: 'a', toolName: 'bash', reason: phrase }),
      log.event('tool/ptc-dispatch-start', { arguments: { target: word, [word]: 1, sha256: digest } }),
      log.event('plugin:vault', { source: phrase, entries: [{ [word]: true }] }, { ignorable: true }),
    ],
  })
  const alsoMask = [phrase, word, digest, 'user', 'text', 'content', 'turn', 'kind']
  const { output, fork } = await share({ root, id, output: at('a.dshpack'), alsoMask })
  expect((await restore({ source: output, root: at('theirs'), keepPaths: true })).sessions).toHaveLength(1)
  const lines = await linesOf(logOf(at('theirs'), fork!))
  expect([phrase, word, digest].flatMap((secret) => piecesIn(JSON.stringify(lines), secret))).toEqual([])
  expect(lines.find(({ type }) => type === 'user/message').data).toMatchObject({
    role: 'user',
    source: { kind: 'user' },
    content: expect.arrayContaining([expect.objectContaining({ type: 'text' })]),
  })
})

const PGP = ['-----BEGIN PGP PRIVATE KEY BLOCK-----', '=Ab3d', '-----END PGP PRIVATE KEY BLOCK-----'] as const
const KEY_FORMS = [
  [['-----BEGIN EC PRIVATE KEY-----'], ['-----END EC PRIVATE KEY-----']],
  [['-----BEGIN RSA PRIVATE KEY-----', 'Proc-Type: 4,ENCRYPTED', 'DEK-Info: AES-128-CBC,00', ''], ['-----END RSA']],
  [[PGP[0], ''], PGP.slice(1)],
  [[PGP[0], `Comment: ${'0A1B'.repeat(10)}`, 'Version: GnuPG v2', ''], PGP.slice(1)],
  [['---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----', 'Comment: "mine"'], ['---- END SSH2 ENCRYPTED PRIVATE KEY ----']],
  [['Private-Lines: 3'], ['Private-MAC: 00']],
] as const

it.each([
  ['a numbered file', (line: string, at: number) => `${at + 1}: ${line}`],
  ['a diff', (line: string) => `-${line}`],
  ['a search', (line: string, at: number) => `keys/id.pem:${at + 1}:${line}`],
  ['a program', (line: string) => `  "${line}\\n" +`],
])('masks every line of a private key in %s', async (_, printed) => {
  const bodies = KEY_FORMS.map(() => [made(64), made(64), `${made(22)}==`])
  const keys = KEY_FORMS.map(([before, after], at) => [...before, ...bodies[at]!, ...after].map(printed).join('\n'))
  const { root, id, at } = await rootWith({ then: (log) => keys.map((key) => toolUse(log, {}, `${key}\nThat is all`)) })
  const markdown = fs.readFileSync((await share({ root, id, output: at('a.md') })).output, 'utf8')
  expect(bodies.flat().flatMap((line) => piecesIn(markdown, line))).toEqual([])
  expect(markdown.match(/That is all/g)).toHaveLength(keys.length)
})

it('writes HTML as code, also where it is nested too deeply for the parser to see', async () => {
  const text = `${'>'.repeat(120)} <img src="http://localhost/a">`
  const { root, id, at } = await rootWith({ then: (log) => [reply(log, text)] })
  const { output } = await share({ root, id, output: at('a.md') })
  expect(fs.readFileSync(output, 'utf8')).toContain(`\`\`\`text\n${text}\n`)
})

it('writes a page in which text stays text', async () => {
  const attack = '</pre></title><script>alert(1)</script> ![a](http://localhost/a) [b](javascript:alert(1)) " onload="x'
  const { root, id, at } = await rootWith({
    title: attack,
    image: IMAGE,
    then: (log) => [prompt(log, attack), reply(log, `**bold** ${attack}`), toolUse(log, { attack }, attack)],
  })
  const page = fs.readFileSync((await share({ root, id, output: at('a.html') })).output, 'utf8')
  expect(page).toContain(`content="default-src 'none';`)
  expect(page).toContain('<strong>bold</strong> &lt;/pre&gt;')
  expect(page).not.toMatch(/<script|href="javascript|onload="/)
  expect(page.match(/src="[^"]*"/g)).toEqual([`src="data:image/png;base64,${IMAGE.toString('base64')}"`])
  expect(page.match(/<details/g)).toHaveLength(2)
})

it('writes nothing on a dry run, for a wrong name, or as a fork of a damaged log', async () => {
  const { root, id, at, path } = await rootWith({ then: (log) => [prompt(log, SECRETS.streamed)] })
  const { status, stdout } = cli(['share', id, '-o', at('a.dshpack'), '--dry-run', '--root', root])
  expect([status, stdout]).toEqual([0, expect.stringMatching(/\[masked-1\] +deepseek/)])
  await expect(share({ root, id, output: at('a.pdf') })).rejects.toMatchObject({ code: 'usage' })
  await append(path, (log) => [prompt(log, SECRETS.inFile).replace('}\n', '\n')])
  await expect(share({ root, id, output: at('a.dshpack') })).rejects.toMatchObject({ code: 'bad-copy' })
  expect(fs.readdirSync(at()).sort()).toEqual(['project', 'root'])
})

it('masks the same however a text is cut into parts, and in the spellings that tools give a secret', () => {
  const secret = `${made(10)}/+${made(10)}`
  const masker = new Masker([{ kind: 'test', value: secret }])
  const text = `a ${secret} b ${encodeURIComponent(secret)} c ${secret.slice(0, 5)}…`
  expect(masker.mask(text)).toBe('a [masked-1] b [masked-1] c [masked-1]…')
  for (let size = 1; size < 30; size++)
    expect(masker.maskParts(text.match(new RegExp(`.{1,${size}}`, 'g'))!).join('')).toBe(masker.mask(text))
  for (const user of ['a:', 'ab:', 'abc:'])
    expect(masker.mask(btoa(user + secret))).toMatch(/^.{0,8}\[masked-1\].{0,4}$/)
})
