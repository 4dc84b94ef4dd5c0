// A plugin for DSH 0.2 that offers its own services under the call names of 0.1, so that one client drives both.
// The wheel's web API cannot serve: it is packaged without the workspace controller.
import { randomUUID } from 'node:crypto'
import { createServer } from 'node:http'
import { syncBuiltinESMExports } from 'node:module'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { fileURLToPath } from 'node:url'
import threads from 'node:worker_threads'

// A migration is verified in a worker. The wheel finds a worker inside its executable by path, but not by URL.
threads.Worker = class extends threads.Worker {
  constructor(entry, options) {
    super(entry?.protocol === 'file:' ? fileURLToPath(entry) : entry, options)
  }
}
syncBuiltinESMExports()

export const name = 'real-dsh-bridge'
export const inject = ['sessionController', 'workspaceRegistry', 'commands', 'fileUploads', 'subagents']

function calls({ sessionController: sessions, workspaceRegistry: registry, commands, fileUploads, subagents }) {
  const signal = new AbortController().signal
  const view = ({ id, path, title, sessionIds }) => ({ workspaceId: id, path, title, sessionIds })
  async function agentOf(sessionId) {
    const { agent, error } = await sessions.resolveAgent(sessionId)
    if (error) throw error
    return agent
  }
  async function upload(sessionId, part) {
    if (part.type !== 'file') return part
    const { receiptId } = await fileUploads.upload(await agentOf(sessionId), part, signal)
    return { type: 'file', receiptId }
  }

  return {
    'workspace.create': async ({ path }) => ({ workspace: view(await registry.create(path)) }),
    'workspace.list': () => ({
      items: registry.list().map(view),
      archivedSessionIds: registry.archivedSessionIds,
      pinnedSessionIds: registry.pinnedSessionIds,
    }),
    'workspace.rename': ({ workspaceId, title }) => registry.get(workspaceId).setTitle(title),
    'workspace.archiveSession': ({ sessionId }) => registry.archiveSession(sessionId),
    'workspace.unarchiveSession': ({ sessionId }) => registry.unarchiveSession(sessionId),
    'workspace.pinSession': ({ sessionId }) => registry.pinSession(sessionId),
    'workspace.unpinSession': ({ sessionId }) => registry.unpinSession(sessionId),
    'subagent.list': async ({ parentSessionId }) => ({
      entries: await subagents.listDescendants(parentSessionId, signal),
    }),
    'session.list': () => sessions.list({}, signal),
    'session.create': (request) => sessions.create(request),
    'session.rename': (request) => sessions.rename(request),
    'session.fork': (request) => sessions.fork(request),
    'session.attachment': (request) => sessions.attachment(request),
    'session.projections': (request) => sessions.projections(request, signal),
    'session.models': async ({ sessionId }) => void (await agentOf(sessionId)),
    'session.history': async ({ sessionId }) => ({
      events: (await sessions.inspect(sessionId, signal)).events.map((event) => ({ event })),
    }),
    'session.prompt': async ({ content, ...request }) => {
      const parts = await Promise.all(content.map((part) => upload(request.sessionId, part)))
      return sessions.prompt({ ...request, content: parts, requestId: randomUUID() }, signal)
    },
    'session.command': async ({ sessionId, line }) => {
      const done = await commands.execute(await agentOf(sessionId), line, [], signal)
      return done?.result ?? { kind: 'error', text: `no such command: ${line}` }
    },
  }
}

/** What a plugin does to DSH as a whole. */
function probes(ctx) {
  const announced = []
  ctx.on('api-session/added', ({ sessionId }) => void announced.push(`added ${sessionId}`))
  ctx.on('api-session/removed', (sessionId) => void announced.push(`removed ${sessionId}`))
  const delay = monitorEventLoopDelay({ resolution: 1 })
  return {
    'probe.announced': () => announced.splice(0),
    'probe.setLanguage': ({ language }) => ctx.get('settings').update('locale', { preference: language }),
    'probe.watchStalls': () => void delay.enable(),
    'probe.longestStall': () => ({ milliseconds: delay.max / 1e6 }),
  }
}

export function apply(ctx) {
  const table = { ...calls(ctx), ...probes(ctx) }
  const secret = randomUUID()
  const server = createServer(async (request, response) => {
    if (!request.url.startsWith(`/${secret}/`)) return response.writeHead(404).end()
    try {
      const { method, payload } = JSON.parse(Buffer.concat(await request.toArray()).toString())
      response.end(JSON.stringify({ result: { ok: true, value: (await table[method](payload)) ?? {} } }))
    } catch (error) {
      response.end(JSON.stringify({ result: { ok: false, error: { message: error.message } } }))
    }
  })
  server.listen(0, '127.0.0.1', () => console.log(`bridge: http://127.0.0.1:${server.address().port}/${secret}`))
  ctx.effect(() => () => server.close().closeAllConnections())
}
