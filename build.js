// Bundles the command line, the library and the plugin.
import { readFile, rm } from 'node:fs/promises'
import { build } from 'esbuild'

const { version } = JSON.parse(await readFile('package.json', 'utf8'))

const forNode = {
  bundle: true,
  minifyWhitespace: true,
  platform: 'node',
  // The plugin runs on the Node that DSH brings.
  target: 'node24',
  // Few runs load these, so bundling them would only slow the others.
  external: ['@secretlint/*', 'yaml', 'markdown-it', 'age-encryption', 'jsonrepair', 'whatwg-encoding'],
  logLevel: 'warning',
}

await rm('dist', { recursive: true, force: true })
// One CommonJS file starts sooner than a hundred modules, and without the thread pool, whose size the command sets.
// A command's code runs only if the command is named.
await build({
  ...forNode,
  entryPoints: ['src/cli/main.ts'],
  outfile: 'dist/cli.cjs',
  format: 'cjs',
  minify: true,
  define: { VERSION: JSON.stringify(version), 'import.meta.url': '__filename' },
})
await build({
  ...forNode,
  entryPoints: {
    index: 'src/index.ts',
    plugin: 'src/plugin/index.ts',
    'plugin-page': 'src/plugin/page-row.ts',
    'plugin-worker': 'src/plugin/worker.ts',
  },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  splitting: true,
  format: 'esm',
  // The bundled CommonJS packages call require() for Node's own modules.
  banner: {
    js: "import { createRequire as requireAt } from 'node:module'; const require = requireAt(import.meta.url);",
  },
})
// DSH's page loads this as a plain script.
await build({ entryPoints: ['src/plugin/client.ts'], outdir: 'dist', bundle: true, logLevel: 'warning' })
