import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { put } from '../../fixtures/root-builder.js'
import { cli, cliJson } from '../support/cli.js'
import { copy, edit, flipped, remove, scratch, tree } from '../support/files.js'
import { DSH_01, DSH_02, DSHS } from '../support/real-dsh.js'
import { breakRoot, expectedOf, faultsNamed, ROOT_FAULTS } from '../support/root-faults.js'
import { exportAll, logOf, logsOf, reheader } from '../support/roots.js'

const TITLE = 'plain in my project'
const RECORDINGS = { '0.1': DSH_01.recorded(), '0.2': DSH_02.recorded() }

const examined = (root: string, ...flags: string[]) => cliJson(['doctor', '--deep', ...flags, '--root', root])

describe.each(DSHS)('DSH $version', ({ version, logVersion, dsh, call, serve, sessionsInDsh, pwdOf }) => {
  const { copyTo, idOf, sessionCount } = RECORDINGS[version]

  /** On a copy, since DSH writes to any root that it starts on. */
  async function symptomOf(root: string, id: string) {
    const { error, sessions } = await dsh('inspect', copy(root, `${root}-seen`))
    const session = sessions?.find((each) => each.id === id)
    if (error) return /did not start/.test(error) ? 'no start' : error
    if (!session || session.error) return session ? 'does not open' : 'hidden'
    return session.title !== TITLE ? 'untitled' : session.workspace ? 'none' : 'ungrouped'
  }

  /** 0.2 refuses every subagent of 0.1. */
  const upgradeNotes = version === '0.1' ? [expect.stringContaining('--upgrade')] : []

  it('finds nothing in a root that it wrote', () => {
    expect(examined(copyTo(scratch()('root')))).toMatchObject({
      status: 0,
      dsh: version,
      findings: [],
      notes: upgradeNotes,
      sessions: sessionCount(),
    })
  })

  it.each(ROOT_FAULTS)('$name: doctor gives its verdict, and repairs it', async (fault) => {
    const at = scratch()
    const [root, id] = [copyTo(at('root')), idOf('plain')]
    const { code, symptom, severity } = expectedOf(fault, version)
    const archive = await exportAll(root)
    await breakRoot(fault, { root, id })
    const broken = tree(root)
    expect(await symptomOf(root, id)).toBe(symptom)

    const { status, repaired } = examined(root, '--fix')
    // A home with no storages shows no version, so it counts as one of 0.2, and 0.1's subagents are mended too.
    const worst = repaired.find((finding) => finding.code !== 'refused-upgrade')
    expect([status, worst]).toMatchObject([0, { code, severity }])
    if (fault.losesSession) expect(cli(['restore', archive, id, '--root', root]).status).toBe(0)
    const sessions = await sessionsInDsh(copy(root, at('seen')))
    expect([Object.keys(sessions).length, sessions[id]]).toMatchObject([
      sessionCount(),
      { title: TITLE, workspace: expect.any(String) },
    ])
    for (const each of [root, at('seen')]) expect(examined(each).findings).toEqual([])

    for (let changes = fault.losesSession ? 2 : 1; changes > 0; changes--)
      expect(cli(['undo', '--root', root]).status).toBe(0)
    expect(tree(root)).toEqual(broken)
  })

  it.each([
    ['an unknown key', { extra: 1 }],
    ['a retired key', { sandboxMode: 'read-only' }],
    ['an unknown origin', { origin: 'import' }],
  ])('agrees with doctor on a header with %s', async (_, keys) => {
    const [root, id] = [copyTo(scratch()('root')), idOf('plain')]
    await reheader(root, logOf(root, id), keys)
    const severity = { 'no start': 'stops-dsh', hidden: 'loses-session', none: 'none' }[await symptomOf(root, id)]
    expect(examined(root).findings[0]?.severity ?? 'none').toBe(severity)
  })

  it.each([
    ['of a later format', { version: logVersion + 1 }],
    ['with no folder', { cwd: undefined }],
  ])('hides a log %s, as doctor notes', async (_, keys) => {
    const [root, id] = [copyTo(scratch()('root')), idOf('plain')]
    const old = logOf(root, id)
    await reheader(root, old, keys)
    remove(old)
    expect(await symptomOf(root, id)).toBe('hidden')
    expect(examined(root)).toMatchObject({
      status: 0,
      notes: expect.arrayContaining([expect.stringMatching(new RegExp(`(?=.* (hides|does not show) ).*${id}`))]),
    })
  })

  it('lists a rebuilt record as it did its own, and goes on from it', async () => {
    const root = copyTo(scratch()('root'))
    async function listed(place = root) {
      const { items } = await call(place, 'session.list')
      return Object.fromEntries(
        items.map(({ sessionId, updatedAt, projections }) => {
          const { title, sessionStats, tokenUsage } = projections.values
          return [sessionId, { updatedAt, title, sessionStats, tokenUsage }]
        }),
      )
    }
    const before = await listed()
    remove(join(root, 'storages'))
    expect(examined(root, '--fix')).toMatchObject({ status: 0, findings: [] })
    expect(await listed()).toEqual(before)
    const id = idOf('plain')
    // DSH writes its cache seconds after a turn, so the one that took the turn is asked.
    const { url } = await serve(root)
    await pwdOf(url, id)
    expect((await listed(url))[id].sessionStats.turns).toBe(before[id].sessionStats.turns + 1)
  })

  it('starts after one run has repaired several faults, which undo then brings back', async () => {
    const root = copyTo(scratch()('root'))
    const faults = faultsNamed(
      'a log recompressed as one frame',
      'a conflicted copy',
      'a re-slugged folder',
      'zero padding',
      'a path in two records',
      'a cache cut short',
    )
    for (const [at, fault] of faults.entries())
      await breakRoot(fault, { root, id: idOf(['plain', 'fork', 'image', 'parent'][at % 4]) })
    const broken = tree(root)
    expect(examined(root, '--fix')).toMatchObject({ status: 0, findings: [], repaired: { length: 6 } })
    const sessions = Object.values(await sessionsInDsh(root))
    expect(sessions.filter(({ title, workspace, origin }) => title && (workspace || origin))).toHaveLength(
      sessionCount(),
    )
    expect([cli(['undo', '--root', root]).status, tree(root)]).toEqual([0, broken])
  })

  it('opens a damaged log after the restore that doctor names', async () => {
    const [root, id] = [copyTo(scratch()('root')), idOf('plain')]
    const archive = await exportAll(root)
    edit(logOf(root, id), (bytes) => flipped(bytes, 5000))
    expect(await symptomOf(root, id)).toBe('does not open')
    expect(examined(root, '--fix')).toMatchObject({
      status: 3,
      findings: [{ code: 'damaged-log', fix: expect.stringContaining(`restore SOURCE ${id}`) }],
    })
    expect([cli(['restore', archive, id, '--root', root]).status, await symptomOf(root, id)]).toEqual([0, 'none'])
  })
})

describe('DSH 0.2 alone', () => {
  const { dsh, pwdOf, sessionsInDsh } = DSH_02
  const { copyTo, idOf } = RECORDINGS['0.2']
  const old = RECORDINGS['0.1']
  const titleOf = async (root: string, id: string) =>
    (await dsh('inspect', root)).sessions.find((session) => session.id === id).title

  it('gets over a cut aggregate and a missing file', async () => {
    const root = copyTo(scratch()('root'))
    put(join(root, 'storages/session_projcache.json'), '{"unit')
    for (const name of ['files', 'file-objects']) remove(join(root, 'attachments/v1', name))
    const { status, findings } = examined(root)
    expect([status, new Set(findings.map(({ code }) => code))]).toEqual([
      0,
      new Set(['missing-attachment', 'bad-storage']),
    ])
    await pwdOf(root, idOf('file'))
  })

  it('resumes a migrated session whose old log is gone, in which doctor finds nothing', async () => {
    const [root, id] = [old.copyTo(scratch()('root')), old.idOf('plain')]
    await dsh('open', root, id)
    remove(logsOf(root, id)[0])
    const { dsh: version, findings } = examined(root)
    expect([version, findings.filter(({ session }) => session === id)]).toEqual(['0.2', []])
    await pwdOf(root, id)
  })

  it("titles 0.1's fork after a restore", async () => {
    const at = scratch()
    const [root, id] = [copyTo(at('root')), old.idOf('fork')]
    expect(cli(['restore', await exportAll(old.copyTo(at('old'))), id, '--root', root]).status).toBe(0)
    expect((await sessionsInDsh(root))[id].title).toBe('fork in my project')
  })

  it("titles 0.1's fork after an upgrade, once doctor has mended its record", async () => {
    const [root, id] = [old.copyTo(scratch()('root')), old.idOf('fork')]
    expect(await titleOf(root, id)).toBeNull()
    expect(examined(root, '--fix').repaired).toContainEqual(
      expect.objectContaining({ code: 'stale-identity', session: id }),
    )
    expect(await titleOf(root, id)).toBe('fork in my project')
  })
})
