import MarkdownIt from 'markdown-it'
import { expect, it } from 'vitest'
import { showSession } from '../../src/index.js'
import { cliJson, startCli } from '../support/cli.js'
import { IMAGE } from '../support/roots.js'
import { prompt, reply, rootWith, shown, streamed, text, toolUse } from './support.js'

it.each([0, 4])('tells a conversation of format version %i in order, and each thing once', async (version) => {
  const replaces = { surfaceOp: { op: 'replace', start: 0, end: 1 } }
  const { root, id, builder, ...parent } = await rootWith({
    version,
    image: IMAGE,
    then: (log) => [
      log.event('command/run', { name: 'compact', args: ' now' }),
      log.event('compaction/summary', { summary: [text('So far')] }),
      prompt(log, 'Checkpoint: So far', { kind: 'plugin', plugin: 'compact' }),
      toolUse(log, { edits: [{ old: 'a\nb' }] }, 'done'),
      log.event('tool/result', { message: { content: [text('pruned')] } }, replaces),
      log.event('assistant/message', { content: [{ type: 'reasoning', text: 'Hm' }, text('An early form')] }),
      ...streamed(log, 'All of it was said here', true),
      ...streamed(log, 'Only half of it was sa', false),
      log.event('turn/end', { reason: { kind: 'error', error: { message: 'No balance' } } }),
    ],
  })
  const child = await builder.delegate({ id, ...parent }, { title: 'Side' })
  builder.save()
  const entries: unknown[] = []
  await showSession({
    root,
    id,
    onEntry({ kind, parts, status, arguments: args }, session) {
      const words = parts.map((part) => (part.type === 'text' ? part.text : part.type))
      if (session.id !== child.id) entries.push([kind, args ?? words.at(-1), ...(status ? [status] : [])])
    },
  })
  expect(entries[0]).toEqual(['prompt', 'image'])
  expect(entries.slice(4)).toEqual([
    ['command', '/compact now'],
    ['summary', 'So far'],
    ['tool-call', [{ name: 'edits.0.old', text: 'a\nb' }]],
    ['tool-result', 'done'],
    ['reasoning', 'Hm'],
    ['reply', 'An early form'],
    ['reply', 'All of it was said here'],
    ['reply', 'Only half of it was sa', 'unfinished'],
    ['failure', 'No balance'],
  ])
  expect((await shown({ root, id })).markdown).toMatch(/^# A title\n[^]*Tool call · bash[^]*\n# Subagent: Side\n/)
  expect((await shown({ root, id, tools: false })).markdown).not.toMatch(/Tool call|Reasoning|Subagent/)
})

it('lets no text act in a terminal or a Markdown viewer, or reach beyond its message', async () => {
  const texts = [
    '<script>alert(1)</script>',
    'see ![a](http://localhost/a.png)',
    '![b]',
    '[b]: http://localhost/b.png',
    '[c](javascript:alert(1))',
    '```\nleft open',
    '<!-- left open',
    'a\r# heading \x1b[2J',
    '```\n````\n<img src=x>',
  ]
  const { root, id } = await rootWith({
    title: '<b>x</b>\n# y',
    then: (log) => [
      ...texts.flatMap((each) => [reply(log, each), toolUse(log, { each }, each)]),
      reply(log, 'list[0]: `<T>` **end**'),
    ],
  })
  const { markdown } = await shown({ root, id })
  expect(markdown.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u)
  const html = new MarkdownIt({ html: true }).render(markdown)
  expect(html).not.toMatch(/<(?:script|img|a |b>|!--)/)
  expect(html.match(/<h1>/g)).toHaveLength(1)
  expect(html.match(/^<h2>Assistant/gm)).toHaveLength(texts.length + 3)
  expect(html).toMatch(/<code>&lt;T&gt;<\/code> <strong>end<\/strong><\/p>\n<\/blockquote>\n$/)
})

it('prints one JSON document, and stops quietly when its reader does', async () => {
  const { root, id } = await rootWith({ size: 500_000 })
  const { status, entries, sessions } = cliJson(['show', id, '--root', root])
  expect([status, entries[0].kind, entries[0].session, sessions[0].id]).toEqual([0, 'prompt', id, id])
  const { child, ended } = startCli(['show', id, '--root', root])
  child.stdout.destroy()
  expect(await ended).toMatchObject({ status: 0, stderr: '' })
})
