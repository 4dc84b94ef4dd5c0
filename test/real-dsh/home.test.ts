import fs from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { backup, restore } from '../../src/index.js'
import { cliJson } from '../support/cli.js'
import { copy, folder, remove, scratch } from '../support/files.js'
import { holds, putAll } from '../support/homes.js'
import { DSH_02, DSHS } from '../support/real-dsh.js'
import { logOf, textOf } from '../support/roots.js'

const TOOLS = ['tool-bash', 'skill-filesystem', 'tool-skill'].map((id) => ({ id, name: `@deepseek-ai/dsh-${id}` }))
const PRESET_ROW = {
  id: 'preset-reviewer',
  name: '@deepseek-ai/dsh-agent-preset',
  config: { id: 'reviewer', order: 9, plugins: TOOLS },
}

/** JSON is YAML too. */
const PRESET_FILES = {
  '0.1': { '.agent-presets/reviewer/agent.cordis.yml': JSON.stringify(TOOLS) },
  '0.2': { 'cordis.patch.yml': JSON.stringify([{ insert: [PRESET_ROW] }]) },
}
const SKILL = { 'skills/tea/SKILL.md': '---\nname: tea\ndescription: Brews oolong at ninety degrees\n---\nPour.\n' }
const API_KEY = 'only-in-the-env-file-2027'

describe.each(DSHS)('DSH $version', ({ version, call, dsh, pwdOf, serve, sessionsInDsh }) => {
  it('resumes the sessions of a home that was backed up, deleted and rebuilt under other paths', async () => {
    const at = scratch()
    const [A, B, repository] = [at('old', '.dsh'), at('新 home', '.dsh'), at('backup')]
    putAll(A, { ...PRESET_FILES[version], ...SKILL, '.env': `SEARCH_API_KEY=${API_KEY}\n` })
    const old = await serve(A)
    const workspaceAt = async (url: string, path: string) =>
      (await call(url, 'workspace.create', { path })).workspace.workspaceId
    const sessionIn = async (url: string, path: string) =>
      (await call(url, 'session.create', { workspaceId: await workspaceAt(url, path), agentPreset: 'reviewer' }))
        .sessionId
    const id = await sessionIn(old.url, folder(at('old', '项目')))
    await pwdOf(old.url, id)
    // It has only a blank session, as DSH's own New Workspace button leaves it.
    await sessionIn(old.url, folder(at('old', 'not started')))
    await old.stop()

    const signIn =
      version === '0.2' ? /secret: (\S+)/.exec(fs.readFileSync(join(A, '.credentials.yaml'), 'utf8'))![1] : API_KEY
    expect((await backup({ root: A, repository })).problems).toEqual([])
    expect([holds(repository, 'oolong'), holds(repository, signIn), holds(repository, API_KEY)]).toEqual([
      true,
      false,
      false,
    ])
    remove(at('old'))

    const map = [{ from: at('old'), to: at('新 home') }]
    await restore({ source: repository, root: at('no-setup'), map, mkdir: true })
    expect((await dsh('prompt', at('no-setup'), id, 'Hello')).error).toMatch(/reviewer/)
    const command = ['restore', repository, '--setup', '--root', B, '--map', `${at('old')}=${at('新 home')}`, '--mkdir']
    expect(cliJson(command)).toMatchObject({ status: 0, setup: { workspaces: [at('新 home', 'not started')] } })

    const { url, stop } = await serve(B)
    expect(await pwdOf(url, id)).toBe(at('新 home', '项目'))
    const { items } = await call(url, 'workspace.list')
    expect(items.map(({ path }) => path).sort()).toEqual([at('新 home', 'not started'), at('新 home', '项目')])
    const fresh = await sessionIn(url, at('新 home', 'not started'))
    await pwdOf(url, fresh)
    await stop()
    expect(String(await textOf(logOf(B, fresh)))).toContain('Brews oolong')
  })

  it('exports ZIPs that restore, resume, and equal the sessions on the disk', async () => {
    const at = scratch()
    const [A, B, to] = [at('root-a'), at('root-b'), folder(at('新 place'))]
    const recorded = await dsh('record', A, at('project'))
    const ids = ['parent', 'image'].map((kind) => recorded.find((each) => each.kind === kind).id)
    for (const id of ids) {
      const source = at(`${id}.zip`)
      expect((await dsh('zip', A, id, source)).error).toBeUndefined()
      expect(cliJson(['restore', source, '--root', B, '--to', to]).status).toBe(0)
      expect(await restore({ source, root: A })).toMatchObject({ change: null, problems: [] })
    }

    const { url, stop } = await serve(B)
    const sessions = await sessionsInDsh(url)
    expect(sessions).toMatchObject({
      [ids[0]]: { title: 'parent in project', workspace: to },
      [ids[1]]: { title: 'image in project', workspace: to, attachments: 1 },
    })
    expect(Object.values(sessions).filter(({ origin }) => origin)).toMatchObject([{ parent: ids[0], cwd: to }])
    for (const id of ids) expect(await pwdOf(url, id)).toBe(to)
    await stop()
    if (version === '0.2') return

    // 0.2 exports an old log in its own format, which is no conflict with that log.
    await DSH_02.dsh('zip', copy(A, at('upgraded')), ids[1], at('v4.zip'))
    expect((await restore({ source: at('v4.zip'), root: A })).problems).toEqual([])
  })
})
