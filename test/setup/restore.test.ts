import fs from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { exportSessions, inspect, restore, undo } from '../../src/index.js'
import { archiveOf } from '../../src/sources/archive/write.js'
import { openRoot } from '../../src/sources/root/open-root.js'
import { collect } from '../../src/system/chunks.js'
import { Job } from '../../src/system/job.js'
import { cli } from '../support/cli.js'
import { filesIn, folder, isWindows, tree } from '../support/files.js'
import { holds, OTHER_KEY, putAll, readAll, SETUP, wholeHome } from '../support/homes.js'
import { codesOf, expectHealthy, exportAll, logOf, registryOf, workspaceAt } from '../support/roots.js'
import { entriesOf, tarOf } from '../support/zips.js'

/** An archive whose set-up is whatever its maker likes. */
async function forged(root: string, files: Record<string, string>) {
  const job = new Job()
  const plain = Object.entries(files).map(([path, text], index) => ({
    path,
    file: { path: `forged-${index}`, size: text.length, read: () => [Buffer.from(text)] },
  }))
  const source = { ...(await openRoot(root, {}, job)), files: plain, hold: undefined }
  fs.writeFileSync(`${root}.dshpack`, await collect(archiveOf(source, job)))
  return `${root}.dshpack`
}

describe('restore --setup', () => {
  it('is suggested by a restore that could use it, and by no other', async () => {
    const { B, toB, night, repository } = await wholeHome()
    await night()
    const suggests = async () =>
      (await restore({ source: repository, root: B, ...toB })).notes.join().includes('--setup')
    expect([await suggests(), readAll(B), registryOf(B).global.workspaceIds.length]).toEqual([true, {}, 2])
    await restore({ source: repository, root: B, setup: true, ...toB })
    expect([await suggests(), readAll(B), registryOf(B).global.workspaceIds.length]).toEqual([false, SETUP, 3])
  })

  it.each(['repository', 'archive', 'folder', 'tar'])(
    'rebuilds a home from its %s, and undo takes it back',
    async (kind) => {
      const { at, A, B, toB, night, repository } = await wholeHome()
      const source = { repository, folder: A }[kind] ?? at('packed')
      if (kind === 'repository') await night()
      if (kind === 'archive') await exportSessions({ root: A, selection: { all: true }, setup: true, output: source })
      if (kind === 'tar') {
        const entries = [...entriesOf(A), ...entriesOf(join(A, 'profiles'), 'profiles/')]
        fs.writeFileSync(
          source,
          await tarOf(entries.map(([name, bytes]) => [name, bytes, { mode: name.endsWith('.sh') ? 0o755 : 0o644 }])),
        )
      }
      const { setup, problems } = await restore({ source, root: B, setup: true, ...toB })
      expect([readAll(B), problems]).toEqual([SETUP, []])
      expect(workspaceAt(B, at('b', 'not started'))).toMatchObject({ title: 'Some day', sessionIds: [] })
      expect(setup!.todo).toEqual([
        expect.stringContaining('dsh plugin --profile web install'),
        expect.stringContaining('sign in'),
      ])
      const modeOf = (path: string) => fs.statSync(join(B, path)).mode & 0o777
      if (!isWindows && kind !== 'folder')
        expect([modeOf('skills/写作/run.sh'), modeOf('AGENTS.md')]).toEqual([0o700, 0o600])
      await expectHealthy(B)
      expect((await restore({ source, root: B, setup: true, ...toB })).change).toBeNull()
      await undo({ root: B })
      expect([readAll(B), fs.existsSync(join(B, 'skills'))]).toEqual([{}, false])
    },
  )

  it('replaces a different file only when asked, and undo reverts no later edit', async () => {
    const { B, toB, night, repository } = await wholeHome()
    await night()
    const mine = { 'AGENTS.md': 'Mine.\n', 'memory.md': 'My memory.\n' }
    putAll(B, mine)
    const options = { source: repository, root: B, setup: true, ...toB }
    expect(codesOf(await restore({ ...options, dryRun: true }))).toEqual(['setup-conflict', 'setup-conflict'])
    await restore(options)
    expect(readAll(B)).toEqual({ ...SETUP, ...mine })
    await undo({ root: B })

    await restore({ ...options, onConflict: 'replace' })
    expect(readAll(B)).toEqual(SETUP)
    const edited = { 'memory.md': 'Edited.\n', 'storages/notes.json': '{"notes":[1]}' }
    putAll(B, { ...edited, 'profiles/web/package.json': SETUP['profiles/web/package.json'] })
    await undo({ root: B })
    expect(readAll(B)).toEqual({ 'AGENTS.md': 'Mine.\n', ...edited })
    expect(holds(join(B, '.dsh-pack'), 'My memory.')).toBe(true)
  })

  it('says what was left out for a secret, and which empty workspace has no folder', async () => {
    const { at, A, B, night, repository, project, chinese } = await wholeHome()
    putAll(A, { 'settings.yaml': `key: ${OTHER_KEY}` })
    await night()
    fs.rmdirSync(at('a', 'not started'))
    const { setup, notes } = await restore({ source: repository, root: B, setup: true })
    expect([setup!.todo[0], notes.join()]).toEqual([
      expect.stringContaining('settings.yaml'),
      expect.stringContaining('Some day'),
    ])
    expect(Object.values(registryOf(B).tables.workspaces)).toMatchObject([{ path: project }, { path: chinese }])
    expect(fs.existsSync(join(B, 'settings.yaml'))).toBe(false)
  })

  it('keeps logs and the setting for their compression in step', async () => {
    const { at, A, B, toB, night, repository, plain } = await wholeHome({ compressed: false })
    putAll(A, { 'cordis.patch.yml': '- id: session-persistence-jsonl\n  config: { compression: none }\n' })
    await night()
    await restore({ source: repository, root: B, setup: true, ...toB })
    expect(logOf(B, plain.id)).toMatch(/\.jsonl$/)

    await restore({ source: repository, root: at('c'), ...toB })
    const late = await restore({ source: repository, root: at('c'), setup: true, ...toB })
    expect(late.problems).toMatchObject([{ code: 'setup-skipped', path: 'cordis.patch.yml' }])
  })

  it('writes nothing but set-up, whatever the source calls it', async () => {
    const { at, A, B, toB, plain } = await wholeHome()
    const hostile = [
      ...[
        '../escaped',
        at('absolute'),
        'skills/../../escaped',
        '..\\escaped',
        'C:/x',
        './.env',
        '',
        'a//b',
        'a\0b',
        'x'.repeat(300),
      ],
      ...[
        '.credentials.yaml',
        '.Credentials.YAML',
        '.credentials.yaml.',
        '.ENV',
        '.e\u200cnv',
        'CREDEN~1.YAM',
        '.env::$DATA',
      ],
      ...[
        'storages',
        'Storages/Workspace.json',
        'ſtorages/workspace.json',
        'storages./schedule.json',
        'STORAGES/session_projcache/sessions/x.json',
      ],
      ...[
        'sessions/--x--/y/session.jsonl',
        'SESSIONS/x',
        'sessions /x',
        'Attachments/v1/x',
        '.DSH-PACK/history/1/done.json',
        '.anonymous-user-id',
      ],
      ...['profiles/web/node_modules/x/index.js', 'skills/x/.git/hooks/post-checkout', 'good/below', 'GOOD'],
    ]
    await restore({ source: await exportAll(A), root: B, ...toB })
    const source = await forged(A, Object.fromEntries(['good', ...hostile].map((path) => [path, 'planted'])))
    const before = tree(B)
    const { problems } = await restore({
      source,
      root: B,
      setup: true,
      onConflict: 'replace',
      selection: { ids: [plain.id] },
    })
    expect(problems.map(({ path }) => path)).toEqual(hostile)
    expect(tree(B)).toEqual({ ...before, good: expect.any(String) })
    expect(filesIn(at()).filter((path) => holds(path, 'planted'))).toEqual([source, join(B, 'good')])
  })

  it.skipIf(isWindows)('writes through no link, nor to where a link keeps the credentials', async () => {
    const { at, A, B, toB } = await wholeHome()
    putAll(B, { 'private/keys.yaml': 'mine' })
    const links = {
      skills: folder(at('outside')),
      'AGENTS.md': at('outside', 'new'),
      '.credentials.yaml': 'private/keys.yaml',
      '.env': 'later',
    }
    for (const [path, target] of Object.entries(links)) fs.symlinkSync(target, join(B, path))
    const source = await forged(A, { 'skills/x': '1', 'AGENTS.md': '2', 'private/keys.yaml': '3', LATER: '4' })
    const result = await restore({ source, root: B, setup: true, onConflict: 'replace', ...toB })
    expect(codesOf(result)).toEqual(Array(4).fill('setup-skipped'))
    expect([filesIn(at('outside')), readAll(B, ['.credentials.yaml'])]).toEqual([[], { '.credentials.yaml': 'mine' }])
  })
})

describe('an export', () => {
  it('has set-up only with --setup, and names other workspaces, or has plugins’ data, only with --all too', async () => {
    const { at, A, night, repository, plain, pictured } = await wholeHome()
    putAll(A, { 'storages/tags.json': pictured.id, [`vault/${pictured.id}.txt`]: OTHER_KEY })
    await night()
    for (const from of [undefined, repository]) {
      const held = async (selection: object, setup?: boolean) => {
        await exportSessions({ root: A, from, selection, setup, output: at('x'), overwrite: true })
        return ['# Writing', 'Likes tea', 'not started', pictured.id].filter((text) => holds(at('x'), text))
      }
      expect(await held({ all: true })).toEqual([pictured.id])
      expect(await held({ all: true }, true)).toEqual(['# Writing', 'Likes tea', 'not started', pictured.id])
      expect(await held({ ids: [plain.id] }, true)).toEqual(['# Writing'])
      expect(await held({}, true)).toEqual(['# Writing'])
    }
    expect((await inspect({ source: at('x') })).sessions).toEqual([])
    await expect(restore({ source: at('x'), root: at('c') })).rejects.toMatchObject({
      hint: expect.arrayContaining([expect.stringContaining('--setup')]),
    })
    await restore({ source: at('x'), root: at('c'), setup: true })
    const pluginData = ['memory.md', 'storages/notes.json']
    expect(Object.keys(readAll(at('c')))).toEqual(Object.keys(SETUP).filter((path) => !pluginData.includes(path)))
    const { setup, notes } = await exportSessions({ root: A, selection: {}, setup: true, output: at('y') })
    expect(setup!.leftOut).toContainEqual(expect.objectContaining({ path: 'memory.md', code: 'plugin-data' }))
    expect(notes.join()).toContain('--all --setup')
  })

  it('takes no set-up that has not been searched for secrets', async () => {
    const { at, A } = await wholeHome()
    const options = { from: A, root: at('none'), selection: { all: true }, output: at('x') }
    await expect(exportSessions({ ...options, setup: true })).rejects.toMatchObject({ code: 'usage' })
    await exportSessions(options)
    expect(holds(at('x'), 'Likes tea')).toBe(false)
  })
})

it('lists what is in and out on the first backup, and ends a restore with what is left to do', async () => {
  const { at, A, B, repository } = await wholeHome()
  const backUp = () => cli(['backup', repository, '--root', A, '--exclude', 'memory.md']).stdout
  expect(backUp()).toMatch(/skills\/写作\/ \(2 files\)[^]*Left out:[^]*\.credentials\.yaml[^]*memory\.md/)
  expect(backUp()).not.toContain('Left out')
  const { status, stdout } = cli([
    'restore',
    repository,
    '--setup',
    '--root',
    B,
    '--map',
    `${at('a')}=${at('b')}`,
    '--mkdir',
  ])
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(/7 new files[^]*Left to do:\n +1\. .*install\n +2\. .*sign in/),
  ])
})
