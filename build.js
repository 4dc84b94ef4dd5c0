// Bundles the library and the command line. Loading their dependencies file by file would triple the start-up time.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { build } from 'esbuild'

const { version } = JSON.parse(readFileSync('package.json', 'utf8'))
const shared = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  external: ['age-encryption', '@clack/prompts', 'jsonrepair'],
  logLevel: 'warning',
}

/** commander loads child_process, and the network modules with it, for a feature that we do not use. */
const lazyChildProcess = {
  name: 'lazy-child-process',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:child_process$/ }, ({ importer }) =>
      importer.includes('commander') ? { path: 'child_process', namespace: 'lazy' } : null,
    )
    onLoad({ filter: /./, namespace: 'lazy' }, () => ({
      contents: 'exports.spawn = (...args) => require("child_process").spawn(...args)',
    }))
  },
}

rmSync('dist', { recursive: true, force: true })
await build({
  ...shared,
  entryPoints: ['src/index.ts'],
  outfile: 'dist/index.js',
  format: 'esm',
  // The bundled CommonJS packages call require() for Node's own modules.
  banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
})

// The command line is one function in ASCII, which bin/dsh-pack.cjs compiles and calls. A command's modules are
// evaluated only when it is named.
const { outputFiles } = await build({
  ...shared,
  entryPoints: ['src/cli/main.ts'],
  format: 'cjs',
  write: false,
  minifyWhitespace: true,
  minifySyntax: true,
  plugins: [lazyChildProcess],
  define: { VERSION: JSON.stringify(version), 'import.meta.url': '__filename' },
})
const body = outputFiles[0].text
  .replace(/\bimport\(("node:[^"]+")\)/g, 'Promise.resolve(require($1))')
  .replace(/\bimport\((?="[^"]+"\))/g, 'importPackage(')
  .replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
writeFileSync('dist/cli.js', `(function (require, __filename, importPackage) {${body}})`)

// Each run adds the functions that it compiled to V8's code cache. These are the commands that are over in a moment.
const scratch = mkdtempSync(join(tmpdir(), 'dsh-pack-build-'))
const archive = join(scratch, 'sample.dshpack')
const saveOnExit = `
  const { script, cacheFile } = require('./bin/dsh-pack.cjs')
  process.on('exit', () => fs.writeFileSync(cacheFile, script.createCachedData()))`
for (const args of [['--help'], ['list'], ['export', '--all', '-o', archive]])
  execFileSync(process.execPath, ['-e', saveOnExit, 'dsh-pack', ...args, '--root', 'fixtures/sample-root'], {
    stdio: 'pipe',
    env: { ...process.env, NODE_OPTIONS: '' },
  })
rmSync(scratch, { recursive: true })
