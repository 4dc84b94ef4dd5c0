// Roots that share a repository, and what their users do in DSH.
import { join } from 'node:path'
import { RootBuilder, type SessionSpec } from '../../fixtures/root-builder.js'
import { listSessions, removeSessions, sync, type SyncOptions } from '../../src/index.js'
import { editJson, folder, remove, scratch } from '../support/files.js'
import { IMAGE, linesOf, logOf, registryOf, work } from '../support/roots.js'

let seed = 100

export class Machine {
  readonly name: string
  readonly root: string
  /** Holds its project folders. */
  readonly home: string
  readonly #defaults: SyncOptions

  constructor(at: (...names: string[]) => string, name: string, repository: string) {
    this.name = name
    this.root = at(`root-${name}`)
    this.home = at(name)
    for (const project of ['app', '项目']) folder(join(this.home, project))
    const map = ['a', 'b', 'c'].map((other) => ({ from: at(other), to: this.home }))
    this.#defaults = { root: this.root, repository, origin: name, map: map.filter(({ from }) => from !== this.home) }
  }

  /** As the first time, with every argument. */
  join(options: SyncOptions = {}) {
    return sync({ ...this.#defaults, ...options })
  }

  sync(options: SyncOptions = {}) {
    return sync({ root: this.root, ...options })
  }

  /** Starts a session in a root that has a registry already. */
  async start(spec: SessionSpec = {}, project = 'app') {
    const cwd = join(this.home, project)
    const session = await new RootBuilder(this.root, { seed: seed++ }).session({ version: 4, cwd, ...spec })
    if (!spec.parent)
      this.#editRegistry(({ global, tables: { workspaces } }) => {
        const id = Object.keys(workspaces).find((each) => workspaces[each].path === cwd) ?? `workspace-${seed++}`
        if (!workspaces[id]) global.workspaceIds.push(id)
        workspaces[id] ??= { path: cwd, title: project, sessionIds: [], createdAt: '', updatedAt: '' }
        workspaces[id].sessionIds.unshift(session.id)
      })
    return session
  }

  work(id: string, frames?: Parameters<typeof work>[2]) {
    return work(this.root, id, frames)
  }

  mark(id: string, mark: 'archived' | 'pinned' | null) {
    this.#editRegistry(({ global }) => {
      for (const kind of ['archived', 'pinned']) {
        const others = (global[`${kind}SessionIds`] ?? []).filter((each) => each !== id)
        global[`${kind}SessionIds`] = kind === mark ? [...others, id] : others
      }
    })
  }

  nameWorkspace(project: string, title: string) {
    this.#editRegistry(({ tables }) => {
      for (const workspace of Object.values<{ path: string; title: string }>(tables.workspaces))
        if (workspace.path === join(this.home, project)) workspace.title = title
    })
  }

  remove(id: string) {
    return removeSessions({ root: this.root, selection: { ids: [id] } })
  }

  async sessions() {
    return (await listSessions({ root: this.root })).sessions
  }

  /** When each turn of a session started. */
  async turnsOf(id: string): Promise<number[]> {
    return (await linesOf(logOf(this.root, id))).filter(({ type }) => type === 'turn/start').map(({ time }) => time)
  }

  /** All that must be the same on every machine, by session. */
  async view() {
    const view = {}
    for (const { id, mark, parent, workspace } of await this.sessions()) {
      const lines = await linesOf(logOf(this.root, id))
      const title = lines.findLast(({ type }) => type === 'session/title')?.data.title
      view[id] = { title, mark, parent, workspace, turns: await this.turnsOf(id) }
    }
    return view as Record<string, { title: string; mark: string; parent: string; workspace: string; turns: number[] }>
  }

  get registry() {
    return registryOf(this.root)
  }

  #editRegistry(change: Parameters<typeof editJson>[1]) {
    editJson(join(this.root, 'storages/workspace.json'), change)
  }
}

/** Machine `a` has three sessions and a subagent, and has synced. The others have no root yet. */
export async function machines(repositoryIn = (at: (name: string) => string) => at('共享')) {
  const at = scratch()
  seed = 100
  const repository = repositoryIn(at)
  const [a, b, c] = ['a', 'b', 'c'].map((name) => new Machine(at, name, repository))
  const builder = new RootBuilder(a.root)
  const plain = await builder.session({ cwd: join(a.home, 'app'), version: 4, title: 'Login' })
  const child = await builder.delegate(plain)
  const old = await builder.session({ cwd: join(a.home, 'app'), title: 'Old', mark: 'archived' })
  const pictured = await builder.session({ cwd: join(a.home, '项目'), version: 4, title: '看图', image: IMAGE })
  builder.save()
  await a.join()
  return { at, repository, a, b, c, id: plain.id, child: child.id, old: old.id, pictured: pictured.id }
}

/** Machines `a` and `b` are in step. */
export async function twoInStep() {
  const all = await machines()
  await all.b.join()
  await all.a.sync()
  return all
}

export function forgetState() {
  remove(join(process.env.XDG_STATE_HOME!, 'dsh-pack'))
}
