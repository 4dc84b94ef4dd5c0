// The least that a Node program must do to list a root: the file calls, and with `cache` JSON.parse. It loads no
// package, and decodes, checks and prints nothing.
const fs = require('node:fs')

const [root, withCache] = process.argv.slice(2)
const start = Buffer.alloc(400)
const parse = (path) => JSON.parse(fs.readFileSync(`${root}/storages/${path}`, 'utf8'))
const hasFiles = fs.existsSync(`${root}/storages/session_projcache`)

for (const project of fs.readdirSync(`${root}/sessions`)) {
  for (const id of fs.readdirSync(`${root}/sessions/${project}`)) {
    for (const name of fs.readdirSync(`${root}/sessions/${project}/${id}`)) {
      const fd = fs.openSync(`${root}/sessions/${project}/${id}/${name}`, 'r')
      fs.fstatSync(fd)
      fs.readSync(fd, start)
      fs.closeSync(fd)
    }
    if (withCache && hasFiles) parse(`session_projcache/sessions/${id}.json`)
  }
}
parse('workspace.json')
if (withCache && !hasFiles) parse('session_projcache.json')
