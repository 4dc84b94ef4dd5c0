// The least that a Node program must do to list a root: the file calls, and JSON.parse of the cache. It loads no
// package, and decodes, checks and prints nothing. With `two`, a second thread takes half of the work.
const fs = require('node:fs')

function readProjects(root, projects, next) {
  const start = Buffer.alloc(400)
  const hasFiles = fs.existsSync(`${root}/storages/session_projcache`)
  for (let project; (project = projects[Atomics.add(next, 0, 1)]);) {
    for (const id of fs.readdirSync(`${root}/sessions/${project}`)) {
      for (const name of fs.readdirSync(`${root}/sessions/${project}/${id}`)) {
        const fd = fs.openSync(`${root}/sessions/${project}/${id}/${name}`, 'r')
        fs.fstatSync(fd)
        fs.readSync(fd, start)
        fs.closeSync(fd)
      }
      if (hasFiles) parse(root, `session_projcache/sessions/${id}.json`)
    }
  }
  return hasFiles
}

function parse(root, path) {
  return JSON.parse(fs.readFileSync(`${root}/storages/${path}`, 'utf8'))
}

const [root, threads] = process.argv.slice(2)
if (!root) readProjects(...require('node:worker_threads').workerData)
else {
  const work = [root, fs.readdirSync(`${root}/sessions`), new Int32Array(new SharedArrayBuffer(4))]
  if (threads === 'two') new (require('node:worker_threads').Worker)(__filename, { workerData: work })
  parse(root, 'workspace.json')
  if (!readProjects(...work)) parse(root, 'session_projcache.json')
}
