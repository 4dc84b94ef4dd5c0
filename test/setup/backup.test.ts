import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { put } from '../../fixtures/root-builder.js'
import { exportSessions, inspect, prune, restore } from '../../src/index.js'
import { SecretScanner } from '../../src/secrets/scanner.js'
import { stateFolder } from '../../src/system/state-folder.js'
import { edit, flipped, isWindows, remove } from '../support/files.js'
import { needs } from '../support/platform.js'
import { ENV_VALUE, holds, NEVER, OTHER_KEY, OWN_KEY, putAll, readAll, SETUP, wholeHome } from '../support/homes.js'
import { expectWhole, packsIn, snapshotIds, withoutPermission } from '../support/repositories.js'
import { codesOf } from '../support/roots.js'

const leftOutOf = ({ setup }) => Object.fromEntries(setup.leftOut.map(({ path, code }) => [path, code]))

describe('a backup of the set-up', () => {
  it('takes all but what is listed, and a dry run says the same', async () => {
    const { night, repository } = await wholeHome()
    const dry = await night({ dryRun: true })
    const first = await night()
    expect(first).toMatchObject({ problems: [], setup: { files: Object.keys(SETUP), isFirst: true } })
    expect(dry.setup).toEqual(first.setup)
    expect(leftOutOf(first)).toMatchObject({
      '.env': 'credentials',
      'storages/schedule.json': 'device',
      logs: 'rebuilt',
    })
    expect(holds(repository, SETUP['memory.md'])).toBe(true)
    for (const text of Object.values(NEVER)) expect(holds(repository, text)).toBe(false)
    expect((await inspect({ source: repository })).setup).toEqual(Object.keys(SETUP))
    await expectWhole(repository)
  })

  it('searches and stores a file again only when it, or a credential, has changed', async () => {
    const { A, night } = await wholeHome()
    putAll(A, { 'keys.txt': OTHER_KEY })
    await night()
    const find = vi.spyOn(SecretScanner.prototype, 'find')
    onTestFinished(() => find.mockRestore())
    expect(await night()).toMatchObject({
      added: 0,
      setup: { isFirst: false },
      notes: [expect.stringContaining('keys.txt')],
    })
    expect(find).not.toHaveBeenCalled()
    putAll(A, { 'memory.md': 'Likes coffee.\n' })
    expect((await night()).added).toBe(14)
    expect(find.mock.calls).toEqual([['Likes coffee.\n']])
    putAll(A, { '.env': 'PHRASE="Likes coffee."\n' })
    expect(leftOutOf(await night())['memory.md']).toBe('credential-value')
  })

  it('leaves out a secret until it is included, and remembers that', async () => {
    const { A, night, repository } = await wholeHome()
    await night()
    putAll(A, {
      'AGENTS.md': Buffer.from(`\ufeffUse ${OTHER_KEY}`, 'utf16le'),
      'dsh-ssh.json': '{"hosts":[]}',
      'storages/vault.json': JSON.stringify({ saved: JSON.stringify({ password: 'horse-staple' }) }),
      'old.tar.gz': gzipSync('anything'),
      'skills/auth/token.py': 'print(1)',
    })
    const second = await night()
    expect(leftOutOf(second)).toMatchObject({ 'AGENTS.md': 'secret', 'dsh-ssh.json': 'secret', 'old.tar.gz': 'packed' })
    expect(leftOutOf(second)['storages/vault.json']).toBe('secret')
    expect(second.setup.files).toContain('skills/auth/token.py')
    expect(second.problems).toMatchObject([{ code: 'setup-left-out', path: 'AGENTS.md' }])
    expect([(await night()).problems, holds(repository, '{"hosts"')]).toEqual([[], false])

    await night({ dryRun: true, include: ['AGENTS.md'] })
    expect((await night({ include: [join(A, 'dsh-ssh.json')] })).setup.files).not.toContain('AGENTS.md')
    expect((await night()).setup.files).toContain('dsh-ssh.json')
  })

  it('keeps to an exclusion even if the machine forgets it, until it is taken back', async () => {
    const { A, night, repository } = await wholeHome()
    putAll(A, { 'skills/写作/key.txt': OTHER_KEY })
    await night({ exclude: ['.\\skills\\写作\\'] })
    remove(stateFolder())
    expect(leftOutOf(await night({ rehash: true }))['skills/写作']).toBe('excluded')
    expect(holds(repository, '# Writing')).toBe(false)
    await night({ include: ['skills/写作'] })
    expect((await night()).setup.files).toContain('skills/写作/SKILL.md')
    expect(holds(repository, OTHER_KEY)).toBe(false)
  })

  it.each([
    { include: ['.credentials.yaml'] },
    { include: ['storages/schedule.json'] },
    { include: ['.'] },
    { include: ['../a'] },
    { exclude: ['memroy.md'] },
    { include: ['memory.md'], exclude: ['memory.md'] },
  ])('refuses %j before it makes a repository', async (choices) => {
    const { night, repository } = await wholeHome()
    await expect(night(choices)).rejects.toMatchObject({ code: 'usage' })
    expect(fs.existsSync(repository)).toBe(false)
  })

  it.skipIf(isWindows)('lets no byte of a credential through, whatever is included', async () => {
    const { at, A, night, repository, plain } = await wholeHome()
    const credentials = join(A, '.credentials.yaml')
    putAll(A, {
      'plugin/copy.txt': NEVER['.credentials.yaml'],
      'plugin/part.yml': `url: ${ENV_VALUE}`,
      'plugin/.ENV.local': 'A=local-only',
    })
    putAll(at('shared'), { 'SKILL.md': '# Shared', '.credentials.yaml.bak': 'older-key' })
    fs.linkSync(credentials, join(A, 'plugin/hard'))
    fs.linkSync(credentials, join(dirname(plain.path), 'notes.txt'))
    fs.linkSync(credentials, at('shared', 'hard'))
    const links = {
      'plugin/soft': credentials,
      'skills/one': credentials,
      'skills/up': at(),
      'skills/home': A,
      'skills/shared': at('shared'),
    }
    for (const [path, target] of Object.entries(links)) fs.symlinkSync(target, join(A, path))
    fs.symlinkSync(join(A, '.env'), at('shared', 'soft'))
    fs.symlinkSync(credentials, join(dirname(plain.path), 'session.v3.jsonl.zstd'))

    const include = ['plugin', 'skills']
    await night({ include })
    await exportSessions({ root: A, selection: { all: true }, setup: true, include, output: at('x.dshpack') })
    for (const place of [repository, at('x.dshpack')]) {
      expect(holds(place, '# Shared')).toBe(true)
      for (const text of [OWN_KEY, ENV_VALUE, 'local-only', 'older-key', 'records:'])
        expect(holds(place, text)).toBe(false)
    }
  })

  it('stores no secret that arrives after the search', async () => {
    const { A, night, repository } = await wholeHome()
    const onProgress = ({ phase }) => phase === 'Backing up' && putAll(A, { 'memory.md': OWN_KEY })
    expect(codesOf(await night({ onProgress }))).toEqual(['log-changed'])
    expect(holds(repository, OWN_KEY)).toBe(false)
  })

  it('keeps the sessions, and takes no set-up unsearched, if the credentials cannot be read', async () => {
    const { A, night, repository } = await wholeHome()
    const result = await withoutPermission([join(A, '.env')], night)
    expect([result.sessions, result.setup.files, result.problems.length]).toEqual([4, [], Object.keys(SETUP).length])
    expect(holds(repository, SETUP['memory.md'])).toBe(false)
  })

  it.skipIf(isWindows)('records links, and follows only those of skills out of the home', async () => {
    const { at, A, B, toB, night, repository } = await wholeHome()
    putAll(at('dotfiles'), { 'settings.yaml': 'outside: 1', 'pdf/SKILL.md': '# PDF' })
    fs.symlinkSync(at('dotfiles', 'settings.yaml'), join(A, 'settings.yaml'))
    fs.symlinkSync(at('dotfiles', 'pdf'), join(A, 'skills/pdf'))
    fs.symlinkSync('../settings.yaml', at('dotfiles', 'pdf', 'up'))
    fs.symlinkSync('AGENTS.md', join(A, 'CLAUDE.md'))
    await night()
    expect(holds(repository, 'outside: 1')).toBe(false)
    const { setup } = await restore({ source: repository, root: B, setup: true, ...toB })
    expect(readAll(B, ['skills/pdf/SKILL.md', 'CLAUDE.md', 'settings.yaml'])).toEqual({
      'skills/pdf/SKILL.md': '# PDF',
      'CLAUDE.md': SETUP['AGENTS.md'],
    })
    expect(setup!.todo[0]).toContain(at('dotfiles', 'settings.yaml'))
  })

  it.skipIf(isWindows)('names a folder with too many files, and takes none of them', async () => {
    const { A, night } = await wholeHome()
    put(join(A, 'crowd', '0'), '')
    for (let index = 1; index <= 10_000; index++) fs.writeFileSync(join(A, 'crowd', String(index)), '')
    const result = await night({ dryRun: true })
    expect([leftOutOf(result).crowd, result.setup.files]).toEqual(['too-many', Object.keys(SETUP)])
  })

  it('names a file over the limit, and leaves out a repository inside the home', async () => {
    const { A, night } = await wholeHome()
    put(join(A, 'big.db'), '')
    fs.truncateSync(join(A, 'big.db'), 17 * 1024 ** 2)
    const result = await night({ repository: join(A, 'backups') })
    expect(leftOutOf(result)).toMatchObject({ 'big.db': 'too-large', backups: 'backup' })
    expect(result.notes.join()).toContain('big.db')
  })
})

describe('a prune', () => {
  it('lets the old version of an edited or renamed file go', async (test) => {
    needs(test, 'birth times')
    const { A, night, repository } = await wholeHome()
    await night()
    putAll(A, { 'AGENTS.md': 'Answer in English.\n' })
    fs.renameSync(join(A, 'memory.md'), join(A, 'renamed.md'))
    const { snapshot, notes } = await night({ keepLast: 1 })
    expect([await snapshotIds(repository), notes]).toEqual([[snapshot], []])
  })

  it.each<[string, (A: string) => void]>([
    ['deleted', (A) => remove(join(A, 'skills'))],
    ['emptied', (A) => putAll(A, { 'memory.md': '' })],
    [
      "wiped, and written again with DSH's defaults",
      (A) => {
        remove(join(A, 'profiles'))
        putAll(A, { 'profiles/web/cordis.patch.yml': '[]\n', 'profiles/web/package.json': '{}\n' })
      },
    ],
  ])('keeps set-up that was %s, until deleted things are dropped', async (_, harm) => {
    const { A, B, toB, night, repository } = await wholeHome()
    const first = await night()
    harm(A)
    expect((await night({ keepLast: 1 })).notes.join()).toContain(`--setup --snapshot ${first.snapshot}`)
    const last = await night({ keepLast: 1 })
    expect(await snapshotIds(repository)).toEqual([first.snapshot, last.snapshot])
    await restore({ source: repository, snapshot: first.snapshot!, root: B, setup: true, ...toB })
    expect(readAll(B)).toEqual(SETUP)
    await night({ keepLast: 1, dropDeleted: true })
    expect(await snapshotIds(repository)).toHaveLength(1)
  })

  it('keeps the old version if the new one has rotted', async () => {
    const { A, night, repository } = await wholeHome()
    await night()
    putAll(A, { 'AGENTS.md': 'A newer text.\n' })
    await night()
    remove(join(A, 'AGENTS.md'))
    await night()
    const pack = packsIn(repository).find((path) => holds(path, 'A newer text'))!
    edit(pack, (bytes) => flipped(bytes, bytes.indexOf('A newer text')))
    const { snapshots } = await prune({ repository, root: A, keepLast: 2 })
    expect(snapshots[0].reasons).toEqual(['last copy of 1 set-up file'])
  })
})
