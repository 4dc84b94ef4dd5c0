import fs from 'node:fs'
import os from 'node:os'
import { syncBuiltinESMExports } from 'node:module'
import { join } from 'node:path'
import { expect, it, onTestFinished, vi } from 'vitest'
import { stateFolder } from '../../src/system/state-folder.js'
import { backup, prune } from '../../src/index.js'
import { cliJson } from '../support/cli.js'
import { edit, filesIn, remove } from '../support/files.js'
import { needs } from '../support/platform.js'
import { backedUp, controlClock } from '../support/repositories.js'
import { twoMachines } from '../support/roots.js'

it('says when it makes a repository, and makes none where a known one was without --new', async () => {
  const { repository, night, first } = await backedUp()
  expect([first, await night()]).toMatchObject([
    { created: true, notes: [`Made a new backup repository at ${repository}.`] },
    { created: false, notes: [] },
  ])
  remove(join(repository, first.origin, 'snapshots'))
  await expect(night()).rejects.toMatchObject({ code: 'no-repository' })
  remove(join(repository, first.origin))
  await expect(night()).rejects.toMatchObject({ code: 'no-repository' })
  remove(repository)
  await expect(night()).rejects.toMatchObject({ code: 'no-repository' })
  for (const path of filesIn(stateFolder())) edit(path, () => '{')
  await expect(night()).rejects.toMatchObject({ code: 'no-repository' })
  expect(fs.existsSync(repository)).toBe(false)
  expect(await night({ new: true })).toMatchObject({ created: true, problems: [] })
})

it('never makes one in a scheduled run', async () => {
  const { at, A } = await twoMachines()
  const args = ['backup', at('unplugged'), '--root', A, '--status-file', at('status.json'), '--new']
  expect(cliJson(args)).toMatchObject({ status: 1, error: { code: 'no-repository' } })
  expect(fs.existsSync(at('unplugged'))).toBe(false)
})

it('goes on under the same origin without --origin, under another host name and at another path', async () => {
  const { at, A, repository, night, first } = await backedUp()
  await backup({ root: A, repository: at('named'), origin: 'laptop' })
  const spy = vi.spyOn(os, 'hostname').mockReturnValue('renamed')
  syncBuiltinESMExports()
  onTestFinished(() => {
    spy.mockRestore()
    syncBuiltinESMExports()
  })
  expect((await night()).origin).toBe(first.origin)
  expect((await backup({ root: A, repository: at('named') })).origin).toBe('laptop')
  expect((await prune({ root: A, repository: at('named'), keepLast: 1 })).origin).toBe('laptop')
  fs.renameSync(repository, at('other drive'))
  expect((await night({ repository: at('other drive') })).origin).toBe(first.origin)
  expect((await night({ repository: at('fresh') })).origin).toMatch(/^renamed-/)
})

it('does not take a Windows path for a folder name on another system', async (test) => {
  needs(test, 'POSIX names')
  const { A } = await twoMachines()
  for (const repository of ['Z:\\dsh', '\\\\server\\share'])
    await expect(backup({ root: A, repository })).rejects.toMatchObject({ code: 'usage' })
})

it('names a clock that is set before 1970, and makes no repository', async () => {
  const { at, A } = await twoMachines()
  controlClock()(-365 * 100)
  await expect(backup({ root: A, repository: at('new') })).rejects.toMatchObject({ code: 'bad-clock' })
  expect(fs.existsSync(at('new'))).toBe(false)
})
