// Two running DSH share a repository through a seeded run. PLUGIN_SEED chooses another run.
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, it, onTestFinished, vi } from 'vitest'
import { doctor, removeSessions, verify } from '../../src/index.js'
import { Random } from '../model/random.js'
import { makeScratch, remove } from '../support/files.js'
import { packInto } from '../support/packed.js'
import { DSH_02 } from '../support/real-dsh.js'
import { Machine } from './plugin/machine.js'

const SEED = process.env.PLUGIN_SEED ?? '1'
/** Each kind of step comes this often, in the seed's order. */
const DECK = { create: 3, turn: 6, rename: 2, mark: 3, name: 1, conflict: 2, sync: 6, removal: 1, kill: 2, restart: 1 }

it(`keeps every turn on both machines (seed ${SEED})`, { timeout: 900_000 }, async () => {
  const base = makeScratch()
  const repository = join(base, 'repository')
  const pair = ['a', 'b'].map((name) => new Machine(join(base, name), join(base, 'project')))
  const onBoth = (work) => Promise.all(pair.map(work))
  onTestFinished(async () => {
    await onBoth((machine) => machine.stop())
    remove(base)
  })
  const packed = packInto(base)
  await onBoth(({ root }) => DSH_02.plugin(root, 'add', packed))
  await onBoth((machine) => machine.start())

  const random = new Random('plugin', SEED)
  const owed = new Set<string>()
  let prompts = 0
  function nextPrompt() {
    const text = `prompt ${++prompts}`
    owed.add(text)
    return text
  }
  async function anySession(machine: Machine) {
    const ids = Object.keys(await machine.list())
    const firstPrompts = await Promise.all(ids.map(async (id) => `${await machine.prompts(id)} ${id}`))
    return random.pick(firstPrompts.sort())?.split(' ').at(-1) ?? machine.newSession(nextPrompt())
  }
  /** DSH refuses to open a session in the moment that the plugin holds it. */
  async function open(machine: Machine, sessionId: string) {
    machine.opened.add(sessionId)
    await machine.call('workspace.unarchiveSession', { sessionId })
    await vi.waitFor(() => machine.call('session.models', { sessionId }), { timeout: 10_000, interval: 200 })
  }
  async function work(machine: Machine, id: string) {
    await open(machine, id)
    await machine.turn(id, nextPrompt())
  }
  /** It waits for what arrives at the start, or the next step might choose a session that is about to go. */
  async function startAgain(machine: Machine) {
    await machine.restart()
    await machine.sync()
  }
  /** DSH lists an old title for a session of its own if it ends within five seconds of the change. */
  async function listOf(machine: Machine) {
    const list = await machine.list()
    for (const id of Object.keys(list).filter((each) => machine.opened.has(each))) {
      const events = await machine.client.events(id)
      list[id].title = events.findLast(({ type }) => type === 'session/title')?.data.title
    }
    return list
  }
  const otherThan = (machine: Machine) => pair.find((each) => each !== machine)

  const steps = {
    create: (machine) => machine.newSession(nextPrompt()),
    turn: async (machine) => work(machine, await anySession(machine)),
    async rename(machine) {
      const sessionId = await anySession(machine)
      await open(machine, sessionId)
      await machine.call('session.rename', { sessionId, title: `标题 ${random.hex().slice(0, 4)}` })
    },
    async mark(machine) {
      const sessionId = await anySession(machine)
      await machine.call('workspace.unarchiveSession', { sessionId })
      await machine.call(`workspace.${random.pick(['archive', 'pin', 'unpin'])}Session`, { sessionId })
    },
    async name(machine) {
      const [{ workspaceId }] = (await machine.call('workspace.list')).items
      await machine.call('workspace.rename', { workspaceId, title: `name ${random.hex().slice(0, 4)}` })
    },
    async conflict(machine) {
      const id = await anySession(machine)
      await machine.sync()
      await otherThan(machine).sync()
      for (const each of pair) if (id in (await each.list())) await work(each, id)
    },
    sync: (machine) => machine.sync(),
    async removal(machine) {
      const id = await anySession(machine)
      for (const text of await machine.prompts(id)) owed.delete(text)
      await machine.stop()
      await removeSessions({ root: machine.root, selection: { ids: [id] } })
      await startAgain(machine)
      await otherThan(machine).sync()
    },
    /** At the moment that a change has been staged, or soon after. */
    async kill(machine) {
      await otherThan(machine).newSession(nextPrompt())
      await otherThan(machine).sync()
      const syncing = machine.pack('sync').catch(() => {})
      await Promise.race([syncing, machine.untilSwitching()])
      await sleep(random.between(0, 30))
      await machine.kill()
      await startAgain(machine)
    },
    restart: startAgain,
  }

  for (const machine of pair) {
    await machine.newSession(nextPrompt())
    await machine.sync(repository)
  }
  const deck = Object.entries(DECK).flatMap(([step, times]) => Array(times).fill(step))
  while (deck.length > 0) {
    const [step] = deck.splice(random.between(0, deck.length - 1), 1)
    await steps[step](random.pick(pair))
  }

  await onBoth((machine) => machine.restart())
  for (const machine of [...pair, ...pair, ...pair]) expect(await machine.sync()).not.toContain('next start')
  const [a, b] = pair
  const list = await listOf(a)
  expect(await listOf(b)).toEqual(list)
  expect(Object.values(list).filter(({ workspace }) => !workspace)).toEqual([])
  await onBoth((machine) => machine.pack('off'))
  for (const id of Object.keys(list)) {
    const history = await a.prompts(id)
    for (const text of history) owed.delete(text)
    await onBoth(async (machine) => {
      await open(machine, id)
      await machine.turn(id, 'last')
      expect(await machine.prompts(id)).toEqual([...history, 'last'])
    })
  }
  expect([...owed]).toEqual([])

  await onBoth((machine) => machine.stop())
  for (const { root } of pair) expect((await doctor({ root, deep: true })).problems).toEqual([])
  expect((await verify({ paths: [repository], deep: true })).problems).toEqual([])
})
