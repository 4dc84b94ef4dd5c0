import { afterAll } from 'vitest'
import { loadChecksums } from '../../src/system/checksum.js'
import { makeScratch, remove } from './files.js'

// Every job does this first; tests of its parts need it too.
await loadChecksums()

// No test reads or writes what dsh-pack remembers for the user who runs it.
const state = makeScratch()
Object.assign(process.env, { XDG_STATE_HOME: state, LOCALAPPDATA: state })
afterAll(() => remove(state))

// The command line speaks English, whatever the language of whoever runs the tests.
process.env.LANGUAGE = 'en'
