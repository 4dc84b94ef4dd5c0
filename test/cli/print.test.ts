import { expect, it, vi } from 'vitest'
import { printJson } from '../../src/cli/terminal/print.js'

it.each([0, 1, 100, 101, 200, 250])('prints a document with lists of %i items as JSON.stringify would', (length) => {
  const items = Array.from({ length }, (_, index) => ({ index, title: '标题\n', generations: [0, 4] }))
  const document = { first: items, absent: undefined, nested: { none: null }, last: items }
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true)
  printJson(document)
  const printed = write.mock.calls.map(([text]) => text).join('')
  write.mockRestore()
  expect(printed).toBe(`${JSON.stringify(document, null, 2)}\n`)
})
