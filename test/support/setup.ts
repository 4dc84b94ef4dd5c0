import { loadChecksums } from '../../src/system/checksum.js'

// Every job does this first; tests of its parts need it too.
await loadChecksums()
