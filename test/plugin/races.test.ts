// Moments that are too short to hit in a real DSH, which test/real-dsh/plugin.test.ts drives.
import { expect, it, vi } from 'vitest'
import { openMemory, readMemory } from '../../src/jobs/sync/memory.js'
import { syncRoot } from '../../src/jobs/sync/sync.js'
import { Job, runJob } from '../../src/system/job.js'
import { codesOf, expectHealthy } from '../support/roots.js'
import { type Machine, twoInStep } from '../sync/machines.js'

function syncBeside({ root }: Machine, behaviour = {}) {
  const done = async () => {}
  const dsh = {
    openSessions: async () => [],
    hold: async () => true,
    release: done,
    setRecord: done,
    editLists: async () => [],
    announce: done,
    ...behaviour,
  }
  return runJob({}, (job) => syncRoot({ root, dsh }, job))
}

async function withNews() {
  const all = await twoInStep()
  for (const id of [all.id, all.pictured]) await all.a.work(id)
  await all.a.sync()
  return { ...all, before: await all.b.turnsOf(all.id) }
}

it('holds back a session whose subagent is open', async () => {
  const { a, b, id, child, pictured, before } = await withNews()
  expect((await syncBeside(b, { openSessions: async () => [child] })).heldBack).toEqual([id])
  expect([await b.turnsOf(id), await b.turnsOf(pictured)]).toEqual([before, await a.turnsOf(pictured)])
})

it('leaves a session that is opened after the plan was made, and takes it later', async () => {
  const { a, b, id, pictured, before } = await withNews()
  const { problems } = await syncBeside(b, { hold: async (session) => session !== id })
  expect(problems).toMatchObject([{ code: 'session-open', session: id }])
  expect([await b.turnsOf(id), await b.turnsOf(pictured)]).toEqual([before, await a.turnsOf(pictured)])
  await syncBeside(b)
  expect(await b.view()).toEqual(await a.view())
})

it('keeps a turn that is written between the plan and the lock', async () => {
  const { a, b, id } = await withNews()
  let turns
  async function hold(session: string) {
    if (session !== id) return true
    await b.work(id)
    turns = await b.turnsOf(id)
    return true
  }
  await syncBeside(b, { hold })
  expect(await b.turnsOf(id)).toEqual(turns)
  await b.sync()
  const histories = Object.values(await b.view()).map((session) => session.turns)
  expect(histories).toEqual(expect.arrayContaining([turns, await a.turnsOf(id)]))
})

it('keeps the repository and the mapping that the command line is given during its run', async () => {
  const { b } = await withNews()
  const [repository, map] = [`${b.home}-new`, [{ from: '/elsewhere', to: b.home }]]
  // The root is locked at this point, so no whole sync can run. One can while a slow remote is listed.
  async function announce() {
    const { memory, saveMemory } = openMemory(b.root, new Job())
    Object.assign(memory, { repository, map })
    await saveMemory()
  }
  await syncBeside(b, { announce })
  expect(readMemory(b.root)).toMatchObject({ repository, map })
})

it.each(['hold', 'setRecord', 'editLists'])(
  'backs up though %s fails, and finishes the change next time',
  async (call) => {
    const { a, b, old } = await withNews()
    await b.work(old)
    const failed = await syncBeside(b, { [call]: vi.fn().mockRejectedValue(new Error('DSH is quitting')) })
    expect([codesOf(failed), failed.backup?.snapshot]).toEqual([['internal'], expect.any(String)])
    expect((await syncBeside(b)).problems).toEqual([])
    await a.sync()
    expect(await b.view()).toEqual(await a.view())
    await expectHealthy(b.root)
  },
)
