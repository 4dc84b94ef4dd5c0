// The least that a Node program must do to verify files: read each byte and hash it. It parses and compares nothing.
const fs = require('node:fs')

require('xxhash-wasm')().then(({ create64 }) => {
  const buffer = Buffer.alloc(128 * 1024)
  for (const path of process.argv.slice(2)) {
    const [fd, hash] = [fs.openSync(path, 'r'), create64()]
    for (let count = fs.readSync(fd, buffer); count > 0; count = fs.readSync(fd, buffer))
      hash.update(buffer.subarray(0, count))
    fs.closeSync(fd)
  }
})
