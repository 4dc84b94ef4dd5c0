import { expect, it } from 'vitest'
import { backup, verify } from '../../src/index.js'
import { append, exportAll, twoMachines } from '../support/roots.js'

it('finds a line that starts as an event and is no JSON, in a log, an archive and a repository', async () => {
  const { at, A, plain } = await twoMachines()
  await append(plain.path, (transcript) => [transcript.event('user/message', { text: 'cut' }).replace('"cut"', '"cut')])
  await backup({ root: A, repository: at('repository') })

  for (const path of [plain.path, A, await exportAll(A), at('repository')]) {
    expect((await verify({ paths: [path], deep: true })).problems, path).toMatchObject([
      { code: 'damaged-log', message: expect.stringContaining('is not an event') },
    ])
  }
})
