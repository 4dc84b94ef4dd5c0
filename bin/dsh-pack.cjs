#!/usr/bin/env node
// Starts the bundle from the code cache that build.js made. Another Node has no such file, and compiles the bundle.
const { existsSync, readFileSync } = require('node:fs')
const { Script } = require('node:vm')

const filename = `${__dirname}/../dist/cli.js`
const [command] = /^[a-z]+$/.exec(process.argv[2] ?? '') ?? ['help']
const cacheFile = `${__dirname}/../dist/${command}-${process.version}-${process.platform}-${process.arch}.cache`
const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined
const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData })
script.runInThisContext()(require, __filename, (name) => import(name))

module.exports = { script, cacheFile }
