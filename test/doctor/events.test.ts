import fs from 'node:fs'
import { basename, join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { put, RootBuilder } from '../../fixtures/root-builder.js'
import { backup, doctor, restore, undo } from '../../src/index.js'
import { copy, edit, filesIn, flipped, folder, scratch, tree } from '../support/files.js'
import { all, event } from '../support/histories.js'
import { addOldSubagent, addRefused, editEvents, messagesIn, REFUSED } from '../support/refused-logs.js'
import { actionOf, append, aTurn, carry, codesOf, linesOf, logsOf } from '../support/roots.js'

function homeOf(dsh: '0.1' | '0.2') {
  const at = scratch()
  const builder = new RootBuilder(at('home'), { cache: dsh === '0.1' ? 'aggregate' : 'files' })
  return { at, builder, cwd: folder(at('project')) }
}

async function homeWith(dsh: '0.1' | '0.2', kind) {
  const home = homeOf(dsh)
  const session = await addRefused(home.builder, home.cwd, kind)
  return { ...home, ...session, root: home.builder.save() }
}

const codes = (findings) => findings.filter(({ severity }) => severity !== 'cosmetic').map(({ code }) => code)
const namesOf = (root: string, id: string) => logsOf(root, id).map((path) => basename(path))
const shownIn = async (root: string, id: string) => messagesIn(await linesOf(logsOf(root, id).at(-1)))
const upgradeHome = (root: string) => put(join(root, '.credentials.yaml'), 'version: 1\n')
const isKeptIn = (root: string, bytes: Buffer) =>
  ['sessions', '.dsh-pack/quarantine']
    .flatMap((each) => filesIn(join(root, each)))
    .some((path) => fs.readFileSync(path).equals(bytes))

describe.each(REFUSED)('a log with $name', (kind) => {
  it('is mended with every message, keeps its original, and is the same work to backup and restore', async () => {
    const { at, root, id, path } = await homeWith('0.2', kind)
    const [original, messages, before] = [fs.readFileSync(path), await shownIn(root, id), tree(root)]
    const unmended = copy(root, at('unmended'))
    await backup({ root, repository: at('repository') })
    expect(codes((await doctor({ root, deep: true })).findings)).toEqual([kind.code])

    expect((await doctor({ root, deep: true, fix: true })).findings).toEqual([])
    expect(await shownIn(root, id)).toEqual(messages)
    expect(isKeptIn(root, original)).toBe(true)
    expect((await backup({ root, repository: at('repository') })).problems).toEqual([])
    expect(actionOf(await carry(unmended, root), id)).toBe('keep')
    expect(actionOf(await carry(root, unmended), id)).not.toBe('conflict')

    await undo({ root })
    expect(tree(root)).toEqual(before)
  })
})

describe('on a home of 0.1', () => {
  async function withSubagent() {
    const home = homeOf('0.1')
    const parent = await home.builder.session({ cwd: home.cwd })
    return { ...home, ...(await addOldSubagent(home.builder, home.cwd, parent.id)), root: home.builder.save() }
  }

  it('what 0.2 will refuse is a note, and only --upgrade mends it', async () => {
    const { root, id } = await withSubagent()
    expect(await doctor({ root, fix: true })).toMatchObject({ findings: [], change: null })
    expect((await doctor({ root })).notes).toEqual([expect.stringContaining('--upgrade')])
    expect(await doctor({ root, upgrade: true })).toMatchObject({
      findings: [{ code: 'refused-upgrade' }],
      problems: [],
    })

    await doctor({ root, fix: true, upgrade: true })
    expect(namesOf(root, id)).toEqual(['session.jsonl.zstd', 'session.v1.jsonl.zstd'])
    expect(await doctor({ root, deep: true })).toMatchObject({ findings: [], notes: [] })
  })

  it.each(['before the upgrade', 'after it', 'by restore'])(
    'turns that 0.1 adds later show again: %s',
    async (when) => {
      const { at, root, id, path } = await withSubagent()
      await doctor({ root, fix: true, upgrade: true })
      await append(path, aTurn)
      const target = when === 'by restore' ? at('new') : root
      if (when === 'after it') upgradeHome(root)
      if (when === 'by restore') await carry(root, target)
      else expect((await doctor({ root, fix: true })).findings).toEqual([])
      expect(namesOf(target, id)).toHaveLength(2)
      expect(await shownIn(target, id)).toEqual(messagesIn(await linesOf(path)))
    },
  )

  it('plain doctor finds the subagent once 0.2 has used the home', async () => {
    const { root, id } = await withSubagent()
    upgradeHome(root)
    expect((await doctor({ root })).findings).toMatchObject([
      { code: 'refused-upgrade', session: id, repairable: true },
    ])
  })

  it('restore mends a subagent for 0.2, says so, and follows its later turns', async () => {
    const { at, root, id, path } = await withSubagent()
    expect((await carry(root, at('new'))).notes).toContainEqual(expect.stringContaining('1 session was mended'))
    expect(actionOf(await carry(root, at('new')), id)).toBe('keep')
    await append(path, aTurn)
    expect(actionOf(await carry(root, at('new')), id)).toBe('advance')
    expect(await shownIn(at('new'), id)).toEqual(messagesIn(await linesOf(path)))
    expect((await doctor({ root: at('new'), deep: true })).findings).toEqual([])
  })
})

it.each(["a plugin's ignorable event", 'an unknown source', 'a prompt before its step'])(
  'restore mends a log with %s',
  async (name) => {
    const { at, root, id } = await homeWith(
      '0.1',
      REFUSED.find((kind) => kind.name === name),
    )
    expect((await carry(root, at('new'))).problems).toEqual([])
    expect(namesOf(at('new'), id)).toHaveLength(2)
    expect((await doctor({ root: at('new'), deep: true })).problems).toEqual([])
  },
)

it('restore gives a converted log its system message, and takes the source for the same work afterwards', async () => {
  const { at, root, id } = await homeWith(
    '0.2',
    REFUSED.find(({ name }) => name === 'no system message'),
  )
  await carry(root, at('new'))
  expect((await doctor({ root: at('new'), deep: true })).problems).toEqual([])
  expect(filesIn(at('new', '.dsh-pack/quarantine'))).toHaveLength(1)
  expect(actionOf(await carry(root, at('new')), id)).toBe('keep')
})

describe.each([
  ['0.1', 0],
  ['0.2', 4],
] as const)('an unknown event on a home of %s', (dsh, version) => {
  const kind = { spec: { version, then: all(event('myplugin/status'), event('myplugin/other'), aTurn) } }

  it('is passed over only by the choice that doctor prints', async () => {
    const { root } = await homeWith(dsh, kind)
    const { findings } = await doctor({ root, deep: true, fix: true })
    expect(findings).toMatchObject([{ code: 'unknown-event', message: expect.stringContaining('myplugin/status') }])
    const ignoreEvent = findings[0].choices[0].match(/myplugin\/\w+/g)
    expect((await doctor({ root, deep: true, fix: true, ignoreEvent })).findings).toEqual([])
    expect((await doctor({ root, fix: true, ignoreEvent: ['other'] })).notes).toContainEqual(
      expect.stringContaining('other'),
    )
    await expect(doctor({ root, ignoreEvent })).rejects.toMatchObject({ code: 'usage' })
  })

  it('that a script marked makes no alarm, and the longer copy wins', async () => {
    const { at, root, id, path } = await homeWith(dsh, kind)
    const other = copy(root, at('other'))
    await backup({ root, repository: at('repository') })
    await editEvents(path, (events) => {
      for (const each of events) if (each.type.startsWith('myplugin/')) each.ignorable = true
    })
    await append(path, aTurn)
    expect((await backup({ root, repository: at('repository') })).problems).toEqual([])
    expect(actionOf(await carry(root, other), id)).toBe('advance')
  })
})

describe('a header that DSH refuses', () => {
  it.each([0, 4])('is mended by a restore, in v%i, and is then the same work as its original', async (version) => {
    const { at, root, id, path } = await homeWith('0.2', {
      spec: { version, header: { delegationDepth: undefined, importedBy: '脚本' } },
    })
    expect((await carry(root, at('new'))).problems).toEqual([])
    expect((await doctor({ root: at('new'), deep: true })).findings).toEqual([])
    expect(await shownIn(at('new'), id)).toEqual(await shownIn(root, id))
    expect(isKeptIn(at('new'), fs.readFileSync(path))).toBe(true)
    expect((await carry(root, at('new'))).change).toBeNull()
  })

  it('is named by a restore if mending it takes a guess', async () => {
    const { at, root } = await homeWith('0.2', { spec: { version: 4, header: { origin: 'import' } } })
    expect(codesOf(await carry(root, at('new')))).toEqual(['refused-log'])
  })

  it('is not restored if DSH would not start on it, and the other sessions are', async () => {
    const { at, builder, cwd } = homeOf('0.2')
    const sound = await builder.session({ cwd })
    const retired = await builder.session({ cwd, header: { sandboxMode: 'read-only' } })
    const result = await carry(builder.save(), at('new'))
    expect([actionOf(result, sound.id), actionOf(result, retired.id)]).toEqual(['add', 'skip'])
    expect(codesOf(result)).toEqual(['skipped'])
    expect((await doctor({ root: at('new'), deep: true })).findings).toEqual([])
  })

  it('loses the byte-order mark of a plain log, in a restore and in a repair', async () => {
    const at = scratch()
    const builder = new RootBuilder(at('home'), { cache: 'files', compressed: false })
    const cwd = folder(at('project'))
    await builder.session({ cwd })
    const { path } = await builder.session({ cwd })
    const root = builder.save()
    const clean = fs.readFileSync(path)
    const marked = at('saved.jsonl')
    fs.writeFileSync(marked, `\ufeff${clean.toString()}`)

    fs.rmSync(path)
    expect((await restore({ root, source: marked })).problems).toEqual([])
    expect(fs.readFileSync(path)).toEqual(clean)

    fs.copyFileSync(marked, path)
    expect(codes((await doctor({ root })).findings)).toEqual(['bad-header'])
    await doctor({ root, fix: true })
    expect(fs.readFileSync(path)).toEqual(clean)
  })
})

describe('what is not mended', () => {
  it('a copy whose text was changed stays a conflict', async () => {
    const { at, root, id, path } = await homeWith('0.2', { spec: { version: 4 } })
    const other = copy(root, at('other'))
    await editEvents(
      path,
      (events) => (events.find(({ type }) => type === 'user/message').data.content[0].text = 'Other'),
    )
    expect(actionOf(await carry(root, other), id)).toBe('conflict')
  })

  it('a log that lacks a member is named by doctor and by restore, and left as it is', async () => {
    const { at, root } = await homeWith('0.2', { spec: { then: event('plan/mode') } })
    const { findings, change } = await doctor({ root, fix: true })
    expect([findings, change]).toMatchObject([[{ code: 'refused-upgrade', repairable: false }], null])
    expect(codesOf(await carry(root, at('new')))).toEqual(['refused-log'])
  })

  it.each([3, 4])(
    'an unknown type of event in v%d is named by restore, unless DSH may pass over it',
    async (version) => {
      const { at, builder, cwd } = homeOf('0.2')
      const { id } = await builder.session({ cwd, version, then: event('plugin/odd') })
      const ignorable = await builder.session({ cwd, version, then: event('plugin/odd') })
      await editEvents(ignorable.path, (events) => void (events.at(-1).ignorable = true))
      expect((await carry(builder.save(), at('new'))).problems).toMatchObject([
        { code: 'refused-log', session: id, message: expect.stringContaining('plugin/odd') },
      ])
    },
  )

  it('an unknown type of event is named by a restore into a home of 0.1', async () => {
    const { root, id } = await homeWith('0.1', { spec: { then: event('plugin/odd') } })
    const target = homeOf('0.1').builder.save()
    expect((await carry(root, target)).problems).toMatchObject([
      { code: 'refused-log', session: id, message: expect.stringContaining('DSH 0.1') },
    ])
    expect((await carry(root, target)).problems).toEqual([])
  })

  it('an overlap is not mended at the cost of a damaged frame after it', async () => {
    const { root, path } = await homeWith(
      '0.2',
      REFUSED.find(({ code }) => code === 'seq-overlap'),
    )
    await append(path, aTurn)
    edit(path, (bytes) => flipped(bytes, bytes.length - 20))
    expect(await doctor({ root, deep: true, fix: true })).toMatchObject({
      change: null,
      findings: [{ code: 'seq-break' }],
    })
  })

  it('events in the forms of the first builds raise no alarm', async () => {
    const change = (events) => {
      events[0].data.trigger = { kind: 'message' }
      delete events[2].data.id
      delete events[2].data.role
    }
    expect((await doctor({ root: (await homeWith('0.2', { change })).root, deep: true })).findings).toEqual([])
  })
})

it('a line of many megabytes comes through a mend whole', async () => {
  const change = (events) => {
    events[0].data.origin = 'default'
    events[2].data.content[0].text = 'long '.repeat(1_500_000)
  }
  const { root, id } = await homeWith('0.2', { change })
  const messages = await shownIn(root, id)
  await doctor({ root, fix: true })
  expect(namesOf(root, id)).toHaveLength(2)
  expect(await shownIn(root, id)).toEqual(messages)
})
