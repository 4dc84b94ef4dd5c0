// Homes that other tools and moved folders have left in disorder. One running DSH judges them all.
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, it } from 'vitest'
import { put } from '../../fixtures/root-builder.js'
import { doctor, move } from '../../src/index.js'
import { folder, remove, scratch } from '../support/files.js'
import { DSH_02 } from '../support/real-dsh.js'
import { carry, logOf, reheader } from '../support/roots.js'

const { dsh, pwdOf, serve } = DSH_02

const PRESET = `- insert:
    - id: preset-declared
      name: '@deepseek-ai/dsh-agent-preset'
      config:
        id: declared
        plugins: []
`

it('DSH 0.2 agrees with move, restore and doctor on folders, spare copies, links and presets', async () => {
  const at = scratch()
  const [A, B, project, other] = [at('root-a'), at('root-b'), folder(at('project')), folder(at('other'))]
  const recorded = await dsh('record', A, project)
  const [plain, fork, parent, image, file, moved] = ['plain', 'fork', 'parent', 'image', 'file', 'moved'].map(
    (kind) => recorded.find((each) => each.kind === kind).id,
  )
  const log = logOf(A, plain)
  const older = fs.readFileSync(log)
  await dsh('prompt', A, plain, 'Typed on the laptop')
  const { events } = (await dsh('inspect', A)).sessions.find(({ id }) => id === plain)
  fs.renameSync(log, join(dirname(log), 'conflict 1'))
  put(log, older)
  await reheader(A, logOf(A, image), { agentPreset: 'declared' })
  await reheader(A, logOf(A, file), { agentPreset: 'only-a-folder' })
  const placed = logOf(A, parent)
  await reheader(A, placed, { cwd: undefined })
  remove(dirname(placed))

  await carry(A, B)
  await move({ root: B, selection: { ids: [parent, moved] }, to: other })
  put(join(B, 'cordis.patch.yml'), PRESET)
  put(join(B, '.agent-presets/only-a-folder/agent.cordis.yml'), '[]\n')
  const link = dirname(logOf(B, fork))
  fs.renameSync(link, at('disk'))
  fs.symlinkSync(at('disk'), link)
  expect((await doctor({ root: B, deep: true })).findings).toMatchObject([
    { code: 'missing-preset', session: file },
    { code: 'linked-folder' },
  ])

  const { url } = await serve(B)
  const { sessions } = await dsh('inspect', url)
  expect(sessions.filter(({ id, error }) => error || id === fork)).toEqual([])
  expect(sessions.find(({ id }) => id === plain).events).toBe(events)
  expect([await pwdOf(url, plain), await pwdOf(url, parent), await pwdOf(url, moved)]).toEqual([project, other, other])
  expect((await dsh('prompt', url, image, 'Hello')).reason).toEqual({ kind: 'completed' })
  expect(JSON.stringify((await dsh('prompt', url, file, 'Hello')).error)).toContain('only-a-folder')
})
