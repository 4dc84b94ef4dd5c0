// Bundles the library and the command line. Loading their dependencies file by file would triple the start-up time.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { build, transform } from 'esbuild'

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

// The command line is split so that a command loads only what it needs, and is CommonJS, which starts sooner than an
// ES module. esbuild splits only ES modules, so each part is converted afterwards.
const { outputFiles } = await build({
  ...shared,
  entryPoints: ['src/cli/main.ts'],
  outdir: 'dist/cli',
  outExtension: { '.js': '.cjs' },
  format: 'esm',
  splitting: true,
  write: false,
  plugins: [lazyChildProcess],
  define: { VERSION: JSON.stringify(version), 'import.meta.url': '__filename' },
})
mkdirSync('dist/cli')
for (const { path, text } of outputFiles) {
  // Our own parts and Node's modules are required. The external packages are ES modules, and stay imported.
  const required = text.replace(/\bimport\(("(?:\.\/|node:)[^"]+")\)/g, 'Promise.resolve().then(() => require($1))')
  writeFileSync(path, (await transform(required, { format: 'cjs', minifyWhitespace: true, minifySyntax: true })).code)
}
