// The plugin for DSH 0.2. An unhandled rejection would end DSH, and a slow `apply` would hold up its start.
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { SESSIONS } from '../dsh/layout.js'
import type { Retention } from '../jobs/backup/prune/retention.js'
import { msg } from '../messages/message.js'
import { type Language, render } from '../messages/render.js'
import { loadChecksums } from '../system/checksum.js'
import { attempt, messageOf } from '../system/errors.js'
import { languageNamed, systemLanguage } from '../system/user-language.js'
import { type Answer, COMMAND_HINT, type Parts, runCommand } from './commands.js'
import type { Host, HostSession } from './host.js'
import { Keeper } from './keeper.js'
import { LentDsh } from './lent-dsh.js'
import { answerPanel } from './panel.js'
import { Threads } from './threads.js'

export const name = 'dsh-pack'

/** The build puts it beside this file. */
const WORKER = fileURLToPath(new URL('plugin-worker.js', import.meta.url))

interface Config {
  retention?: Retention
}

export function apply(outer: Host, config?: Config): void {
  outer.inject(['sessions', 'sessionPersistence', 'workspaceRegistry', 'storageDomain', 'commands'], (host) => {
    const root = rootOf(host)
    if (root !== undefined) return serve(host, root, config)
    const refusal = msg('plugin.unsupported')
    console.error(render(refusal, systemLanguage()))
    addCommand(host, () => Promise.resolve({ lines: [refusal], isError: true }))
  })
}

/** Undefined on DSH 0.1, whose logs have no lock, and where the logs are not in the home. */
function rootOf(host: Host): string | undefined {
  const home = host.get('dshHomePath')?.()
  const { sessionPersistence: store } = host
  if (home === undefined || typeof store.acquireLease !== 'function') return undefined
  return store.root === resolve(join(home, SESSIONS)) ? resolve(home) : undefined
}

function serve(host: Host, root: string, config: Config | undefined): void {
  const threads = new Threads(WORKER, new LentDsh(host))
  const ready = loadChecksums().then((): Parts => ({
    threads,
    keeper: new Keeper(root, WORKER, threads, config?.retention),
  }))
  const withKeeper = (use: (keeper: Keeper) => void): Promise<void> =>
    ready.then(({ keeper }) => use(keeper)).catch(() => {})

  host.effect(() => {
    void withKeeper((keeper) => keeper.start())
    return () => Promise.all([withKeeper((keeper) => keeper.stop()), threads.stop()])
  })
  host.on('session/event', (_session, { type }) => {
    if (type === 'turn/end') void withKeeper((keeper) => keeper.syncSoon())
  })
  addCommand(host, async (line, session) => runCommand(await ready, line, session))
  host.inject(['connection'], ({ connection }) => {
    const fetch = async (request: Request): Promise<Response> => answerPanel(await ready, request)
    connection.fetch.register({ path: '/api/dsh-pack', methods: ['POST'], requestBody: 'buffered', fetch })
  })
}

/** That of DSH's settings, if the user has chosen one there. */
function languageOf(host: Host): Language {
  const locale = attempt(() => host.get('settings')?.describe())?.find(({ ns }) => ns === 'locale')
  return languageNamed(locale?.value?.preference ?? '') ?? systemLanguage()
}

function addCommand(host: Host, answer: (line: string, session: HostSession) => Promise<Answer>): void {
  host.effect(() =>
    host.commands.register({
      name: 'pack',
      description: render(msg('plugin.command'), systemLanguage()),
      input: { hint: COMMAND_HINT },
      // A mistyped remote may hold a password.
      recordInput: false,
      async handler({ rawInput, agent }) {
        const { lines, isError } = await answer(rawInput, agent.session).catch((error: unknown): Answer => ({
          lines: [messageOf(error)],
          isError: true,
        }))
        const language = languageOf(host)
        return { kind: isError ? 'error' : 'success', text: lines.map((line) => render(line, language)).join('\n') }
      },
    }),
  )
}
