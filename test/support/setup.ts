import { afterAll, vi } from 'vitest'
import { loadChecksums } from '../../src/system/checksum.js'
import { makeScratch, remove } from './files.js'
import { isWine } from './platform.js'

// Every job does this first; tests of its parts need it too.
await loadChecksums()

// No test reads or writes what dsh-pack remembers for the user who runs it.
const state = makeScratch()
Object.assign(process.env, { XDG_STATE_HOME: state, LOCALAPPDATA: state })
afterAll(() => remove(state))

// The command line speaks English, whatever the language of whoever runs the tests.
process.env.LANGUAGE = 'en'

// Wine's powershell.exe is a stub that lists no process, and starting it takes longer than most changes do.
if (isWine)
  vi.doMock('../../src/dsh/runtime/processes.js', async (original) => ({
    ...(await original()),
    candidateProcesses: async () => [],
  }))
