// Bundles the library and the command line. Loading their dependencies file by file would triple the start-up time.
import { spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { build } from 'esbuild'

const { version } = JSON.parse(readFileSync('package.json', 'utf8'))
const shared = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  external: ['age-encryption', '@clack/prompts', 'jsonrepair', 'whatwg-encoding'],
  logLevel: 'warning',
}

/** Replaces a module with the given text wherever `isReplaced` says so. */
function replacing(filter, contents, isReplaced) {
  const namespace = filter.source
  return {
    name: namespace,
    setup({ onResolve, onLoad }) {
      onResolve({ filter }, (args) => (isReplaced(args) ? { path: args.path, namespace } : null))
      onLoad({ filter: /./, namespace }, ({ path }) => ({ contents: contents(path), resolveDir: '.' }))
    },
  }
}

const isImport = ({ kind }) => kind === 'import-statement'

const quickerStart = [
  // commander loads child_process, and the network modules with it, for a feature that we do not use.
  replacing(
    /^node:child_process$/,
    () => 'exports.spawn = (...args) => require("child_process").spawn(...args)',
    ({ importer }) => importer.includes('commander'),
  ),
  // Its patterns take long to load, and most text is measured without them.
  replacing(/^fast-string-width$/, (path) => `export default (text) => require('${path}').default(text)`, isImport),
  // For a default import, esbuild would copy each of a module's hundred exports, in every file that imports it.
  replacing(/^node:(fs|module)$/, (path) => `export default require('${path}')`, isImport),
]

await rm('dist', { recursive: true, force: true })
await build({
  ...shared,
  entryPoints: ['src/index.ts'],
  outfile: 'dist/index.js',
  format: 'esm',
  // The bundled CommonJS packages call require() for Node's own modules.
  banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
})

/** One function in ASCII, which bin/dsh-pack.cjs compiles and calls. A command's modules run only if it is named. */
async function bundleCommandLine(name, plugins = []) {
  const { outputFiles } = await build({
    ...shared,
    entryPoints: ['src/cli/main.ts'],
    format: 'cjs',
    write: false,
    minify: true,
    plugins: [...quickerStart, ...plugins],
    define: { VERSION: JSON.stringify(version), 'import.meta.url': '__filename' },
  })
  const body = outputFiles[0].text
    .replace(/\bimport\(("node:[^"]+")\)/g, 'Promise.resolve(require($1))')
    .replace(/\bimport\((?="[^"]+"\))/g, 'importPackage(')
    .replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
  writeFileSync(`dist/cli/${name}.js`, `(function (require, __filename, importPackage) {${body}})`)
}

const scratch = mkdtempSync(join(tmpdir(), 'dsh-pack-build-'))

/** Runs a command, and keeps what V8 compiled for it. Only speed depends on how it ends. */
function warmUp(...args) {
  const saveOnExit = `
    const { script, cacheFile } = require('./bin/dsh-pack.cjs')
    process.on('exit', () => fs.writeFileSync(cacheFile, script.createCachedData()))`
  const state = join(scratch, 'state')
  const env = { ...process.env, NODE_OPTIONS: '', XDG_STATE_HOME: state, LOCALAPPDATA: state }
  spawnSync(process.execPath, ['-e', saveOnExit, 'dsh-pack', ...args], { env })
}

mkdirSync('dist/cli')
await bundleCommandLine('all')
warmUp('--help')

// Each of the main commands also has a bundle without the others.
const [archive, repository, root] = ['archive', 'repository', 'root'].map((name) => join(scratch, name))
const sample = ['--root', 'fixtures/sample-root']
for (const [name, ...args] of [
  ['list', ...sample],
  ['doctor', ...sample],
  ['export', '--all', '-o', archive, ...sample],
  ['backup', repository, ...sample],
  ['verify', archive, repository],
  ['restore', archive, '--root', root, '--map', `C:/Users/you=${scratch}`, '--mkdir', '--force'],
]) {
  const isOther = ({ path }) => path !== `./commands/${name}.js`
  await bundleCommandLine(name, [replacing(/^\.\/commands\/\w+\.js$/, () => '', isOther)])
  warmUp(name, ...args)
}
// A second night reads a snapshot.
warmUp('backup', repository, ...sample)
await rm(scratch, { recursive: true })
