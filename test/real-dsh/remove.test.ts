import { join } from 'node:path'
import { expect, it } from 'vitest'
import { removeSessions, undo } from '../../src/index.js'
import { scratch } from '../support/files.js'
import { DSH_02 } from '../support/real-dsh.js'

const { recorded, serve, sessionsInDsh, pwdOf } = DSH_02
const { copyTo, idOf, projects } = recorded()

it('DSH 0.2 holds up a removal, lists the rest after it, and has everything again after its undo', async () => {
  const root = copyTo(scratch()('root'))
  // The fork of the plain session stays.
  const selection = { ids: [idOf('plain'), idOf('parent'), idOf('image'), idOf('archived'), idOf('file')] }
  const running = await serve(root)
  const before = await sessionsInDsh(running.url)
  await expect(removeSessions({ root, selection })).rejects.toMatchObject({ code: 'dsh-running' })
  await running.stop()

  const removed = (await removeSessions({ root, selection })).sessions.map(({ id }) => id)
  expect(removed).toHaveLength(6)
  const others = Object.entries(before).filter(([id]) => !removed.includes(id))
  const after = await serve(root)
  expect(await sessionsInDsh(after.url)).toEqual(Object.fromEntries(others))
  await after.stop()

  await undo({ root })
  const { url } = await serve(root)
  expect(await sessionsInDsh(url)).toEqual(before)
  expect(await pwdOf(url, idOf('image'))).toBe(join(projects(), 'my project'))
})
