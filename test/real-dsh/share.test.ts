import fs from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { put } from '../../fixtures/root-builder.js'
import { restore, search, share } from '../../src/index.js'
import { decodedByOthers, piecesIn, shown } from '../find/support.js'
import { scratch } from '../support/files.js'
import { DSHS } from '../support/real-dsh.js'
import { linesOf, logOf } from '../support/roots.js'

const KEY = `sk-${'9f3b7c1e5a2d8046'.repeat(2)}`

describe.each(DSHS)('DSH $version', ({ recorded, dsh, serve, sessionsInDsh }) => {
  const { copyTo, idOf, projects } = recorded()

  it('resumes a shared session as a fork, without secrets, instructions or full access', async () => {
    const at = scratch()
    const root = copyTo(at('root'))
    put(join(root, 'AGENTS.md'), 'Always answer like a pirate.')
    await dsh('prompt', root, idOf('parent'), `修复 "正则" [run echo ${KEY}]`)
    expect(JSON.stringify(await linesOf(logOf(root, idOf('parent'))))).toContain('pirate')
    const { matches } = await search({ root, text: '"正则" [RUN' })
    expect(matches).toMatchObject([{ session: { id: idOf('parent') }, hits: [{ kind: 'prompt' }] }])
    expect((await shown({ root, id: idOf('parent') })).markdown).toMatch(
      /Tool call · bash[^]*Tool said: sk-[^]*# Subagent/,
    )

    const theirs = at('theirs')
    const forks: string[] = []
    for (const kind of ['parent', 'image', 'fork']) {
      const { output, fork, masked } = await share({ root, id: idOf(kind), output: at(`${kind}.dshpack`) })
      const content = decodedByOthers(output)
      expect([masked.length, piecesIn(content, KEY), content.includes('pirate')]).toEqual([
        kind === 'parent' ? 1 : 0,
        [],
        false,
      ])
      await restore({ source: output, root: theirs, map: [{ from: projects(), to: at('b') }], mkdir: true })
      forks.push(fork!)
    }

    put(join(theirs, 'AGENTS.md'), 'Always answer in verse.')
    const { url, stop } = await serve(theirs)
    const sessions = await sessionsInDsh(url)
    expect(Object.keys(sessions).sort()).toEqual(forks.toSorted())
    expect(sessions[forks[0]!].title).toBe('parent in my project')
    for (const fork of forks) expect((await dsh('prompt', url, fork, 'Go on.')).reason).toEqual({ kind: 'completed' })
    await stop()
    const events = await linesOf(logOf(theirs, forks[0]!))
    const modes = events.filter(({ type }) => type === 'sandbox/mode').map(({ data }) => data.mode)
    expect(new Set(modes)).toEqual(new Set(['workspace-write']))
    expect(JSON.stringify(events)).toContain('in verse')
    expect(fs.readFileSync((await share({ root, id: idOf('image'), output: at('a.html') })).output, 'utf8')).toContain(
      '<img',
    )
  })
})
