import fs from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect } from 'vitest'
import { entryIds, hasStage } from '../../../src/changes/history.js'
import { DSH_02 } from '../../support/real-dsh.js'
import { connect } from '../harness/client.mjs'

/** A home with the plugin in it, and the DSH 0.2 that runs on it with no Node on its PATH. */
export class Machine {
  running
  client
  /** The sessions that DSH itself has written to here. */
  opened = new Set<string>()

  constructor(
    readonly root: string,
    readonly project: string,
  ) {
    fs.mkdirSync(project, { recursive: true })
  }

  async start() {
    this.running = await DSH_02.start(this.root, { REAL_DSH_PATH: join(this.root, 'no-programs') })
    this.client = connect(this.running.url)
  }

  async stop() {
    await this.running?.stop()
    this.running = undefined
  }

  async kill() {
    process.kill(this.running.pid, 'SIGKILL')
    await this.stop()
  }

  async restart() {
    await this.stop()
    await this.start()
  }

  /** Resolves once a change to the root has begun to show, or DSH is gone. */
  async untilSwitching() {
    while (this.running && !entryIds(this.root).some((id) => hasStage(this.root, id, 'switching'))) await sleep(2)
  }

  call(method: string, payload = {}) {
    return this.client.call(method, payload)
  }

  /** As DSH's own page does. */
  async fetchSignedIn(path: string, options = {}) {
    const signIn = await fetch(this.running.web, { redirect: 'manual' })
    const cookies = signIn.headers.getSetCookie().map((entry) => entry.split(';')[0])
    return fetch(new URL(path, this.running.web), { ...options, headers: { cookie: cookies.join('; ') } })
  }

  async turn(id: string, text: string, ...parts: object[]) {
    const events = await this.client.prompt(id, text, ...parts)
    expect(events.find(({ type }) => type === 'turn/end').data.reason).toEqual({ kind: 'completed' })
  }

  /** With no `text` it stays blank, and so on this machine. */
  async newSession(text?: string, ...parts: object[]): Promise<string> {
    const { workspace } = await this.call('workspace.create', { path: this.project })
    const { sessionId } = await this.call('session.create', { workspaceId: workspace.workspaceId })
    this.opened.add(sessionId)
    if (text) await this.turn(sessionId, text, ...parts)
    return sessionId
  }

  /** Types `/pack WORDS`, by default into a session of its own, which opens no other. */
  async pack(words = '', id?: string): Promise<{ kind: string; text: string }> {
    if (!id) this.running.blank ??= await this.newSession()
    return this.call('session.command', { sessionId: id ?? this.running.blank, line: `/pack ${words}` })
  }

  async sync(repository = '') {
    const answer = await this.pack(`sync ${repository}`)
    expect(answer.kind, answer.text).toBe('success')
    expect(answer.text).not.toMatch(/problem/i)
    return answer.text
  }

  /** The prompts of a session, read without opening it. */
  async prompts(id: string): Promise<string[]> {
    const events = await this.client.events(id)
    const typed = events.filter(({ type, data }) => type === 'user/message' && data.source.kind === 'user')
    return typed.map(({ data }) => data.content[0].text)
  }

  /** What the sidebar shows of each session that has a turn. */
  async list() {
    const { items: workspaces, archivedSessionIds, pinnedSessionIds } = await this.call('workspace.list')
    const { items } = await this.call('session.list')
    const rows = items
      .filter(({ blank }) => !blank)
      .map(({ sessionId: id, projections }) => {
        const mark = archivedSessionIds.includes(id) ? 'archived' : pinnedSessionIds.includes(id) ? 'pinned' : null
        const workspace = workspaces.find(({ sessionIds }) => sessionIds.includes(id))?.title
        return [id, { title: projections?.values.title, workspace, mark }]
      })
    return Object.fromEntries(rows)
  }
}
