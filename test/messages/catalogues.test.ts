import { describe, expect, it } from 'vitest'
import { msg, sentences } from '../../src/messages/message.js'
import { CATALOGUES, render } from '../../src/messages/render.js'
import { storedText } from '../../src/messages/stored.js'

const linesOf = (entry) => [entry].flat()
const namesIn = (entry) => new Set([...String(entry).matchAll(/\{(\w+)/g)].map(([, name]) => name))

describe('the catalogues', () => {
  const [en, zh] = [CATALOGUES.en, CATALOGUES.zh].map((areas) => Object.assign({}, ...areas))

  it('give each code in one area only', () => {
    expect(CATALOGUES.en.flatMap((area) => Object.keys(area))).toEqual(Object.keys(en))
  })

  it('hold the same messages', () => {
    expect(Object.keys(zh).sort()).toEqual(Object.keys(en).sort())
  })

  it('use the same values, and give as many next steps', () => {
    for (const code of Object.keys(en)) {
      expect(namesIn(zh[code]), code).toEqual(namesIn(en[code]))
      expect(linesOf(zh[code]).length, code).toBe(linesOf(en[code]).length)
    }
  })

  it.each(['en', 'zh'] as const)('leave no slot unfilled in %s', (language) => {
    for (const [code, entry] of Object.entries({ en, zh }[language])) {
      const values = Object.fromEntries([...namesIn(entry)].map((name) => [name, 2]))
      expect(render({ code, values }, language), code).not.toMatch(/[{}]/)
    }
  })
})

describe('a message', () => {
  const nested = msg('common.about-session', {
    session: '{text} $& #',
    text: sentences(msg('common.sessions', { count: 1 }), false, msg('common.sessions', { count: 2 })),
  })

  it('nests, survives storage, and leaves the text of users alone', () => {
    const stored = storedText.parse(JSON.parse(JSON.stringify(nested)))
    expect(render(stored)).toBe('Session {text} $& #: 1 session 2 sessions')
    expect(render(stored, 'zh')).toBe('会话 {text} $& #：1 个会话2 个会话')
  })

  it('shows the code and values that a later version stored', () => {
    expect(render({ code: 'constructor', values: { offset: 7 } })).toBe('constructor offset=7')
  })

  it('is refused from a file if it has another shape, or nests without end', () => {
    let deep = nested
    for (let level = 0; level < 50; level++) deep = { code: 'a', values: { deep } }
    for (const value of [7, null, { code: 1 }, { code: 'a', values: { b: null } }, deep])
      expect(storedText.safeParse(value).success).toBe(false)
  })
})
