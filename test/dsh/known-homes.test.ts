import { join } from 'node:path'
import { expect, it } from 'vitest'
import { knownHomes } from '../../src/dsh/runtime/known-homes.js'
import { cli, cliJson } from '../support/cli.js'
import { copy, folder } from '../support/files.js'
import { twoMachines } from '../support/roots.js'

async function userWithHomes() {
  const { at, A } = await twoMachines()
  const home = folder(at('user'))
  const env = { HOME: home, USERPROFILE: home, APPDATA: '', XDG_CONFIG_HOME: '', DSH_HOME: '' }
  return { A, env, homes: knownHomes(env, home) }
}

it.each(['list', 'doctor'])('%s names the other homes that hold sessions, unless it is given a root', async (name) => {
  const { A, env, homes } = await userWithHomes()
  const [usual, community, desktop] = homes
  copy(A, usual)
  copy(A, desktop)
  folder(join(community, 'sessions', '--empty--', 'no-log'))
  expect(cliJson([name], { env })).toMatchObject({ status: 0, notes: [expect.stringContaining(desktop)] })
  expect(cliJson([name], { env: { ...env, DSH_HOME: A } }).notes).toEqual([
    expect.stringContaining(usual),
    expect.stringContaining(desktop),
  ])
  expect(cliJson([name, '--root', usual], { env }).notes).toEqual([])
})

it("names a desktop app's home when the usual one does not exist", async () => {
  const { A, env, homes } = await userWithHomes()
  copy(A, homes[1])
  expect(cli(['list'], { env })).toMatchObject({ status: 1, stderr: expect.stringContaining(homes[1]) })
})
