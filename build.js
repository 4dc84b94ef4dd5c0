// Bundles the library, the command line and the plugin, which share their chunks. A command's chunks load only if it is named.
import { readFile, rm } from 'node:fs/promises'
import { build } from 'esbuild'

const { version } = JSON.parse(await readFile('package.json', 'utf8'))

await rm('dist', { recursive: true, force: true })
await build({
  entryPoints: {
    index: 'src/index.ts',
    cli: 'src/cli/main.ts',
    plugin: 'src/plugin/index.ts',
    'plugin-page': 'src/plugin/page-row.ts',
    'plugin-worker': 'src/plugin/worker.ts',
  },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  minifyWhitespace: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // Few runs load these, so bundling them would save no time.
  external: [
    '@secretlint/*',
    'yaml',
    'markdown-it',
    'age-encryption',
    '@clack/core',
    '@clack/prompts',
    'jsonrepair',
    'whatwg-encoding',
  ],
  define: { VERSION: JSON.stringify(version) },
  // The bundled CommonJS packages call require() for Node's own modules.
  banner: {
    js: "import { createRequire as requireAt } from 'node:module'; const require = requireAt(import.meta.url);",
  },
  logLevel: 'warning',
})
// DSH's page loads this as a plain script.
await build({ entryPoints: ['src/plugin/client.ts'], outdir: 'dist', bundle: true, logLevel: 'warning' })
