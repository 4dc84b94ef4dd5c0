#!/usr/bin/env node
// Starts a bundle from the code cache that build.js made for it. Another Node has no such cache, and compiles the bundle.
const { existsSync, readFileSync } = require('node:fs')
const { Script } = require('node:vm')

const own = `${__dirname}/../dist/cli/${process.argv[2]}`
const bundle = /^[a-z]+$/.test(process.argv[2]) && existsSync(`${own}.js`) ? own : `${__dirname}/../dist/cli/all`
const cacheFile = `${bundle}-${process.version}-${process.platform}-${process.arch}.cache`
const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined
const script = new Script(readFileSync(`${bundle}.js`, 'latin1'), { filename: `${bundle}.js`, cachedData })
script.runInThisContext()(require, __filename, (name) => import(name))

module.exports = { script, cacheFile }
