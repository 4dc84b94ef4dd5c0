// The made-up logs of the tests, the demo and the benchmarks stand for real ones only if DSH takes them.
import fs from 'node:fs'
import { describe, expect, it } from 'vitest'
import { generate, type Shape, SHAPES } from '../../benchmarks/roots.js'
import { RootBuilder } from '../../fixtures/root-builder.js'
import { frameEnds } from '../../src/frames/scanner.js'
import { cli } from '../support/cli.js'
import { folder, scratch } from '../support/files.js'
import { DSH_01, DSH_02 } from '../support/real-dsh.js'
import { exportAll, IMAGE, logOf, opening, work } from '../support/roots.js'

type Judge = typeof DSH_02

/**
 * Has DSH list and open every session, resume each one that takes prompts, and open them all again after a restart,
 * since some faults show only then. Returns the first listing.
 */
async function judged({ serve, sessionsInDsh, pwdOf }: Judge, root: string) {
  const { url, stop } = await serve(root)
  const listed = await sessionsInDsh(url)
  const resumable = Object.values(listed).filter(({ origin, archived }) => !origin && !archived)
  expect(resumable).not.toEqual([])
  for (const { id, cwd } of resumable) expect(await pwdOf(url, id)).toBe(cwd)
  await stop()

  const restarted = await sessionsInDsh(root)
  expect(Object.keys(restarted).sort()).toEqual(Object.keys(listed).sort())
  for (const { id, events } of resumable) expect(restarted[id].events).toBeGreaterThan(events)
  return listed
}

describe.each([
  { judge: DSH_02, name: 'DSH 0.2, v4', version: 4, cache: 'files' },
  { judge: DSH_02, name: 'DSH 0.2, v0', version: 0, cache: 'aggregate' },
  { judge: DSH_01, name: 'DSH 0.1, v0', version: 0, cache: 'aggregate' },
] as const)('$name', ({ judge, version, cache }) => {
  it('lists, opens and resumes what the builder makes and the tests append', async () => {
    const at = scratch()
    const cwd = folder(at('我的 project'))
    const builder = new RootBuilder(at('root'), { cache })
    const parent = await builder.session({ cwd, version, title: 'Parent' })
    const child = await builder.delegate(parent)
    const pictured = await builder.session({ cwd, version, title: '看图', image: IMAGE })
    const long = await builder.session({ cwd, version, title: 'Long', size: 50_000 })
    const archived = await builder.session({ cwd, version, title: 'Old', mark: 'archived' })
    const root = builder.save()
    await work(root, long.id, opening)
    await work(root, long.id)

    expect(await judged(judge, root)).toMatchObject({
      [parent.id]: { title: 'Parent', workspace: cwd },
      [child.id]: { origin: 'subagent', parent: parent.id },
      [pictured.id]: { title: '看图', workspace: cwd, attachments: 1 },
      [long.id]: { title: 'Long', workspace: cwd },
      [archived.id]: { title: 'Old', archived: true },
    })
  })
})

it('DSH 0.2 migrates what the builder makes in v1, v2 and v3', async () => {
  const at = scratch()
  const builder = new RootBuilder(at('root'))
  for (const version of [1, 2, 3]) await builder.session({ cwd: folder(at('project')), version })
  expect(Object.keys(await judged(DSH_02, builder.save()))).toHaveLength(3)
})

it.each([DSH_02, DSH_01])('DSH $version adds frames for a longer reply only where the builder does', async (judge) => {
  const at = scratch()
  const builder = new RootBuilder(at('root'))
  const { id, transcript } = await builder.session({ cwd: folder(at('project')), version: judge.logVersion })
  const root = builder.save()
  const countFrames = () => frameEnds(fs.readFileSync(logOf(root, id))).length
  const before = countFrames()
  await judge.dsh('prompt', root, id, '[ramble 6]')

  const dshStreams = countFrames() - before > 15
  const builderStreams = transcript.turn({ scale: 1 }).length > transcript.turn({ scale: 0.02 }).length
  expect([dshStreams, builderStreams]).toEqual([judge === DSH_01, judge === DSH_01])
})

it('DSH 0.2 takes the sample root, restored as the demo does it', async () => {
  const at = scratch()
  const archive = await exportAll('fixtures/sample-root', at('sample.dshpack'))
  const map = `C:\\Users\\you=${at('projects')}`
  expect(cli(['restore', archive, '--map', map, '--mkdir', '--root', at('root')]).status).toBe(0)

  const sessions = Object.values(await judged(DSH_02, at('root')))
  const titled = (title: string) => sessions.find((session) => session.title === title)
  const [parent, child] = [titled('Fix the login form'), sessions.find(({ origin }) => origin)]
  expect(sessions).toHaveLength(4)
  expect(parent).toMatchObject({ workspace: at('projects', 'my project'), pinned: true })
  expect(titled('整理周报')).toMatchObject({ workspace: at('projects', '项目') })
  expect(await DSH_02.call(at('root'), 'subagent.list', { parentSessionId: parent.id })).toMatchObject({
    entries: [{ id: child.id, mode: 'continuable' }],
  })

  const { id } = titled('An old idea')
  await DSH_02.call(at('root'), 'workspace.unarchiveSession', { sessionId: id })
  expect(await DSH_02.pwdOf(at('root'), id)).toBe(at('projects', 'my project'))
})

/** Sixteen sessions of the shape's mean size or less, with enough images that some are among them. */
function sampleOf(shape: Shape): Shape {
  const bytes = 16 * Math.min(shape.bytes / shape.sessions, 100_000)
  return { ...shape, sessions: 16, bytes, giants: 0, workspaces: 3, images: 0.5 }
}

describe.each(Object.entries(SHAPES))('the benchmark root "%s"', (_, shape) => {
  it.each(shape.version === 0 ? [DSH_02, DSH_01] : [DSH_02])('DSH $version takes a sample', async (judge) => {
    const at = scratch()
    const made = await generate(at(), sampleOf(shape), 1)
    const sessions = Object.values(await judged(judge, at('root')))

    expect(sessions).toHaveLength(made.sessions)
    expect(sessions.filter(({ title, workspace, origin }) => !origin && !(title && workspace))).toEqual([])
    expect([sessions.some(({ origin }) => origin), sessions.some(({ attachments }) => attachments)]).toEqual([
      true,
      true,
    ])
  })
})
