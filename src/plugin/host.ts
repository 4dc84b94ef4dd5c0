// The parts of DSH 0.2 that the plugin uses. DSH publishes no types for them outside its own packages.
import type { CacheRecord } from '../dsh/storage/cache.js'

export interface HostSession {
  id: string
  header: { cwd?: string }
}

export interface HostWorkspace {
  path: string
  readonly sessionIds: string[]
  setTitle(title: string): Promise<void>
  attachSession(id: string): Promise<void>
  detachSession(id: string): Promise<void>
}

export interface Lease {
  release(): Promise<void>
}

export interface CommandResult {
  kind: 'success' | 'error'
  text: string
}

interface Command {
  name: string
  description: string
  input: { hint: string }
  recordInput: boolean
  handler(invocation: { rawInput: string; agent: { session: HostSession } }): Promise<CommandResult>
}

interface Route {
  path: string
  methods: string[]
  requestBody: 'buffered'
  fetch(request: Request): Promise<Response>
}

interface RecordTable {
  put(id: string, record: CacheRecord): Promise<void>
  delete(id: string): Promise<boolean>
}

/** A service can be used only in a context that has asked for it with `inject`. */
export interface Host {
  inject(services: string[], use: (host: Host) => void): unknown
  effect(start: () => () => unknown): unknown
  on(event: 'session/event', listener: (session: HostSession, event: { type: string }) => void): unknown
  emit(event: 'api-session/added' | 'api-session/removed', subject: unknown): void

  /** These may be absent, and need no `inject`. */
  get(service: 'dshHomePath'): (() => string) | undefined
  get(service: 'settings'): { describe(): { ns: string; value?: { preference?: string } }[] } | undefined
  get(service: 'sessionController'): { list(request: object): Promise<{ items: { sessionId: string }[] }> } | undefined

  commands: { register(command: Command): () => void }
  connection: { fetch: { register(route: Route): unknown } }
  sessions: {
    list(): HostSession[]
    get(id: string): HostSession | undefined
    flush(session: HostSession): Promise<unknown>
  }
  sessionPersistence: {
    root?: string
    /** The kernel lock that every writer of a session holds. Unlike `open`, it neither reads nor migrates the log. */
    acquireLease(id: string, cwd: undefined, folder: string): Promise<Lease>
  }
  storageDomain: { get(name: 'session_projcache'): { table(name: 'sessions'): RecordTable } }
  workspaceRegistry: {
    list(): HostWorkspace[]
    create(path: string): Promise<HostWorkspace>
    archiveSession(id: string): Promise<void>
    unarchiveSession(id: string): Promise<void>
    pinSession(id: string): Promise<void>
    unpinSession(id: string): Promise<void>
  }
}
