import { describe, expect, it } from 'vitest'
import { Random } from '../../src/jobs/bench/random.js'
import { admit, mend } from '../../src/dsh/storage/registry-edit.js'
import { emptyRegistry, listingsOf, registryFaults, workspacesOf } from '../../src/dsh/storage/registry.js'

const record = (path: string, sessionIds: string[], rest = {}) => ({
  path,
  title: path,
  sessionIds,
  createdAt: '2026-05',
  updatedAt: '2026-06',
  ...rest,
})

function registryWith(workspaces: object, global = {}) {
  const empty = emptyRegistry(true)
  return {
    ...empty,
    global: { ...empty.global, workspaceIds: Object.keys(workspaces), ...global },
    tables: { workspaces },
  }
}

describe('admitting sessions', () => {
  const like = { id: 'theirs', title: 'Theirs', createdAt: '2026-01', updatedAt: '2026-09' }

  it('matches a workspace by path, and follows the merge rules', () => {
    const local = registryWith({ ours: record('/p', ['b', 'a'], { colour: 'red' }) }, { pinnedSessionIds: ['a'] })
    const merged = admit(local, [
      { id: 'c', home: { path: '/p', like }, mark: 'archived' },
      { id: 'a', mark: 'archived' },
    ])
    expect(merged.tables.workspaces).toEqual({
      ours: record('/p', ['c', 'b', 'a'], { colour: 'red', createdAt: '2026-01', updatedAt: '2026-09' }),
    })
    expect(merged.global).toMatchObject({ archivedSessionIds: ['c'], pinnedSessionIds: ['a'] })
  })

  it('gives a new id to a workspace that is mapped away from the local one with its id', () => {
    const merged = admit(registryWith({ theirs: record('/p', ['a']) }), [{ id: 'b', home: { path: '/q', like } }])
    expect([...workspacesOf(merged)]).toEqual([
      ['theirs', record('/p', ['a'])],
      [expect.stringMatching(/^[\da-f-]{36}$/), expect.objectContaining({ path: '/q', title: 'Theirs' })],
    ])
  })

  it('does not list a session in a record that DSH is about to delete', () => {
    const local = registryWith(
      { doomed: record('/p', []) },
      { workspaceIds: [], pendingMutation: { operation: 'delete', workspaceId: 'doomed' } },
    )
    const merged = admit(local, [{ id: 'a', home: { path: '/p', like } }])
    expect([Object.keys(merged.tables.workspaces), merged.global.pendingMutation]).toEqual([['theirs'], undefined])
  })
})

it('mends any registry to meet the rules, keeping every path and session', () => {
  for (let seed = 0; seed < 300; seed++) {
    const random = new Random(seed)
    const some = (prefix: string) => Array.from({ length: random.between(0, 5) }, () => prefix + random.between(0, 4))
    const broken = registryWith(
      Object.fromEntries(some('w').map((id) => [id, record(`/p${random.between(0, 3)}`, some('s'))])),
      { workspaceIds: some('w') },
    )
    const mended = mend(broken)
    const paths = (registry) => new Set([...workspacesOf(registry).values()].map(({ path }) => path))
    expect(registryFaults(mended)).toEqual([])
    expect([paths(mended), new Set(listingsOf(mended).keys())]).toEqual([
      paths(broken),
      new Set(listingsOf(broken).keys()),
    ])
  }
})
