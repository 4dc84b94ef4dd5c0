import { describe, expect, it } from 'vitest'
import { RootBuilder } from '../../fixtures/root-builder.js'
import { doctor } from '../../src/index.js'
import { copy, folder, scratch } from '../support/files.js'
import { event } from '../support/histories.js'
import { DSHS } from '../support/real-dsh.js'
import { addRefused, messagesIn, REFUSED } from '../support/refused-logs.js'
import { linesOf } from '../support/roots.js'
import { connect } from './harness/client.mjs'

describe.each(DSHS)('DSH $version', ({ version, logVersion, serve }) => {
  /** Whether the session opens with its images, and completes a turn. */
  async function resumes(host, id: string) {
    try {
      const events = JSON.stringify(await host.events(id))
      for (const [attachmentId] of events.matchAll(/sha256:[0-9a-f]{64}/g))
        await host.call('session.attachment', { sessionId: id, attachmentId })
      const turn = await host.prompt(id, 'Go on.')
      return turn.find(({ type }) => type === 'turn/end').data.reason.kind === 'completed'
    } catch {
      return false
    }
  }

  it('opens and resumes what --fix mends, with every message', async () => {
    const at = scratch()
    const builder = new RootBuilder(at('home'), { cache: version === '0.1' ? 'aggregate' : 'files' })
    const kinds = [
      ...REFUSED.filter(({ in01 }) => version === '0.2' || in01),
      { name: 'an unknown event', spec: { version: logVersion, then: event('myplugin/status') } },
      { name: 'a header with no depth', spec: { version: logVersion, header: { delegationDepth: undefined } } },
    ]
    const sessions = []
    for (const kind of kinds) {
      const { id, path } = await addRefused(builder, folder(at('project')), kind)
      sessions.push({ name: kind.name, id, messages: messagesIn(await linesOf(path)) })
    }
    const root = builder.save()

    const unmended = await serve(copy(root, at('unmended')))
    const resuming = []
    for (const { name, id } of sessions) if (await resumes(connect(unmended.url), id)) resuming.push(name)
    await unmended.stop()
    // That one is lost only after its turn.
    expect(resuming).toEqual(version === '0.2' ? ['no system message'] : [])

    expect((await doctor({ root, deep: true, fix: true, ignoreEvent: ['myplugin/status'] })).findings).toEqual([])
    const mended = await serve(root)
    for (const { name, id } of sessions) expect(await resumes(connect(mended.url), id), name).toBe(true)
    await mended.stop()

    const restarted = await serve(root)
    for (const { name, id, messages } of sessions) {
      const shown = messagesIn(await connect(restarted.url).events(id))
      expect(shown.slice(0, messages.length), name).toEqual(messages)
      expect(shown, name).toContain('Go on.')
    }
    await restarted.stop()
    expect((await doctor({ root, deep: true })).problems).toEqual([])
  })
})
