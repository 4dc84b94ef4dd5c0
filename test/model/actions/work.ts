// What DSH and its user do to a root.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import { basename, join } from 'node:path'
import { eventFrame, headerFrame, wholeFrames } from '../frames.js'
import { headerOf, imagePath, LOG_NAME, logsIn, readRegistry, registryPath, sessionOf } from '../root.js'
import type { Context } from './action.js'

function slugOf(cwd: string) {
  const escape = (unit: string) => `~${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`
  const dashed = cwd.replace(/[/\\:]+/g, '-').replace(/[^\w.-]/g, escape)
  return `--${dashed.replace(/^-+/, '')}--`
}

function nextSeq(bytes: Buffer) {
  const lastLine = wholeFrames(bytes).at(-1)?.text.trimEnd().split('\n').at(-1)
  return (JSON.parse(lastLine ?? '{}').seq ?? -1) + 1
}

/** Appends one frame. As DSH does, it first cuts off a torn tail. */
async function withEvents({ world }: Context, bytes: Buffer, events: [string, object][]) {
  const first = nextSeq(bytes)
  const rows = events.map(([type, data], index) => ({ type, seq: first + index, time: world.now, data }))
  const whole = bytes.subarray(0, wholeFrames(bytes).at(-1)?.end)
  return Buffer.concat([whole, await eventFrame(rows)])
}

export async function withTurns(context: Context, bytes: Buffer, turns: number, attached: object[] = []) {
  const { world, random, origin } = context
  for (let index = 0; index < turns; index++) {
    const step = { turn: Math.floor(nextSeq(bytes) / 6) + 1, step: 1 }
    const message = (role: string, name: string) => {
      const fact = `${name}-${origin}${world.step}.${index}`
      world.typedSinceRestore.get(origin).add(fact)
      const text = `${fact} ${random.hex()}`
      return { role, content: [{ type: 'text', text }, ...(role === 'user' ? attached : [])], id: random.uuid() }
    }
    bytes = await withEvents(context, bytes, [
      ['turn/start', { turn: step.turn }],
      ['step/start', step],
      ['user/message', { ...message('user', 'prompt'), source: { kind: 'user' } }],
    ])
    bytes = await withEvents(context, bytes, [
      ['assistant/message', { ...step, message: message('assistant', 'reply') }],
      ['step/end', step],
      ['turn/end', { turn: step.turn, reason: { kind: 'completed' } }],
    ])
  }
  return bytes
}

function listSession({ world, random }: Context, registry, { id, cwd }) {
  const { workspaces } = registry.tables
  let workspace = Object.values(workspaces).find(({ path }) => path === cwd)
  if (!workspace) {
    const time = new Date(world.now).toISOString()
    const workspaceId = random.uuid()
    workspace = { path: cwd, title: basename(cwd), sessionIds: [], createdAt: time, updatedAt: time }
    workspaces[workspaceId] = workspace
    registry.global.workspaceIds.push(workspaceId)
  }
  if (!workspace.sessionIds.includes(id)) workspace.sessionIds.unshift(id)
}

/** With no registry, DSH makes one from the headers, with new ids and default titles. */
function newRegistry(context: Context) {
  const registry = {
    unit: { name: 'workspace', version: 2 },
    global: { initialized: true, workspaceIds: [], archivedSessionIds: [], pinnedSessionIds: [] },
    tables: { workspaces: {} },
  }
  for (const log of logsIn(context.root)) {
    const header = headerOf(fs.readFileSync(log))
    if (header) listSession(context, registry, header)
  }
  return registry
}

/** A damaged registry stays as it is. */
function editRegistry(context: Context, edit: (registry) => string | undefined) {
  const path = registryPath(context.root)
  const isNew = !fs.existsSync(path)
  const registry = isNew ? newRegistry(context) : readRegistry(context.root)
  if (!registry) return undefined
  const done = edit(registry)
  if (done) context.world.write(path, `${JSON.stringify(registry, null, 2)}\n`)
  return done && isNew ? `${done}, in a new registry` : done
}

export async function newSession(context: Context) {
  const { world, random, root, origin } = context
  const id = `s${world.step}${origin}`
  const cwd = random.pick(world.projects)
  const header = { type: 'session', version: 4, id, createdAt: world.now, cwd, isSeeded: false, delegationDepth: 0 }
  const bytes = await withTurns(context, headerFrame(header), random.between(1, 2))
  world.write(join(root, 'sessions', slugOf(cwd), id, LOG_NAME), bytes)
  const done = `start ${id} in ${basename(cwd)}`
  const listed = editRegistry(context, (registry) => {
    listSession(context, registry, header)
    return done
  })
  return listed ?? done
}

/** A DSH that has the session open appends to its log even when that is damaged. */
export async function takeTurn(context: Context) {
  const log = context.random.pick(logsIn(context.root))
  if (!log) return undefined
  context.world.write(log, await withTurns(context, fs.readFileSync(log), 1))
  return `take a turn in ${sessionOf(log)}`
}

export async function showImage(context: Context) {
  const { world, random, root, origin } = context
  const log = random.pick(logsIn(root))
  if (!log) return undefined
  const image = `image-${origin}${world.step}`
  const sha256 = createHash('sha256').update(image).digest('hex')
  world.write(imagePath(root, sha256), image)
  const part = { type: 'image', attachment: { attachmentId: `sha256:${sha256}`, mediaType: 'image/png' } }
  world.write(log, await withTurns(context, fs.readFileSync(log), 1, [part]))
  return `show ${image} in ${sessionOf(log)}`
}

export async function openSession(context: Context) {
  const log = context.random.pick(logsIn(context.root))
  if (!log) return undefined
  context.world.write(log, await withEvents(context, fs.readFileSync(log), [['session/end-seed', {}]]))
  return `open ${sessionOf(log)}`
}

export function renameWorkspace(context: Context) {
  return editRegistry(context, (registry) => {
    const workspace = context.random.pick(Object.values(registry.tables.workspaces))
    if (!workspace) return undefined
    workspace.title = `T${context.world.step}`
    return `call ${basename(workspace.path)} ${workspace.title}`
  })
}

export function markSession(context: Context) {
  const log = context.random.pick(logsIn(context.root))
  if (!log) return undefined
  const id = sessionOf(log)
  const mark = context.random.pick(['pinned', 'archived', 'neither'])
  return editRegistry(context, ({ global }) => {
    for (const each of ['pinned', 'archived']) {
      const others = (global[`${each}SessionIds`] ?? []).filter((other) => other !== id)
      global[`${each}SessionIds`] = each === mark ? [...others, id] : others
    }
    return `mark ${id} as ${mark}`
  })
}
