import fs from 'node:fs'
import { describe, expect, it } from 'vitest'
import { put } from '../../fixtures/root-builder.js'
import { cliJson, until } from '../support/cli.js'
import { copy, folder, readJson, scratch } from '../support/files.js'
import { DSHS } from '../support/real-dsh.js'
import { exportAll } from '../support/roots.js'

const LIBRARY = new URL('../../dist/index.js', import.meta.url).href
const ID = 'session-one'

describe.each(DSHS)('DSH $version', ({ dsh, call, serve, pwdOf, sessionsInDsh }) => {
  /** A root, and an archive that has one more turn of its session. */
  async function rootBehindArchive() {
    const at = scratch()
    await call(at('ahead'), 'session.create', { cwd: folder(at('project')), sessionId: ID })
    await pwdOf(at('ahead'), ID)
    const root = copy(at('ahead'), at('root'))
    await pwdOf(at('ahead'), ID)
    return { at, root, archive: await exportAll(at('ahead')) }
  }

  it('blocks a restore into its root, idle or with the session open, and into no other', async () => {
    const { at, root, archive } = await rootBehindArchive()
    const restoreInto = (target: string) => cliJson(['restore', archive, '--root', target])
    const { url, pid, stop } = await serve(root)
    const blocked = { status: 4, error: { code: 'dsh-running', message: expect.stringContaining(`process ${pid} `) } }
    expect(restoreInto(root)).toMatchObject(blocked)
    await dsh('open', url, ID)
    expect(restoreInto(root)).toMatchObject(blocked)
    expect(restoreInto(at('other')).status).toBe(0)
    await pwdOf(url, ID)
    await stop()
    expect(Object.keys(await sessionsInDsh(root))).toEqual([ID])
  })

  it('blocks a plugin that calls the library in its own process', async () => {
    const { at, root, archive } = await rootBehindArchive()
    const outcome = at('outcome.json')
    const options = JSON.stringify({ source: archive, root })
    put(
      at('plugin.mjs'),
      `import fs from 'node:fs'
      import { restore } from '${LIBRARY}'
      export function apply() {
        const save = ({ code, message }) => fs.writeFileSync('${outcome}', JSON.stringify({ code, message }))
        restore(${options}).then(save, save)
      }`,
    )
    put(at('root', 'cordis.patch.yml'), `- insert:\n    - { id: restorer, name: '${at('plugin.mjs')}' }\n`)
    await serve(root)
    await until(() => fs.statSync(outcome, { throwIfNoEntry: false })?.size)
    expect(readJson(outcome)).toEqual({ code: 'dsh-running', message: expect.stringContaining('this same process') })
  })
})
