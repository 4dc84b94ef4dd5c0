// Each job through the command line and through the library: time and peak memory. FRONTS_SHAPE chooses the root.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { type Command, DSH_PACK, median, peakMemory, printHead, printRow, remove, run, STATE, time } from './measure.js'
import { OUT } from './races.js'
import { type GeneratedRoot, generatedRoot } from './roots.js'

const ROUNDS = 3
const LIBRARY = fileURLToPath(new URL('../dist/index.js', import.meta.url))
const CALL = `const [, library, job, options] = process.argv
const result = await (await import(library))[job]({ onMarkdown() {}, ...JSON.parse(options) })
console.log(JSON.stringify(result))`

interface Job {
  name: string
  /** Not timed. */
  prepare?(): unknown
  args: string[]
  call: [name: string, options: object]
}

function jobsOn({ path: root, projects, largestSession: id, grow }: GeneratedRoot): Job[] {
  const [archive, repository, synced, second, moved, page, cold] = [
    'all.dshpack',
    'repo',
    'synced',
    'second',
    'moved',
    'page.html',
    'cold.dshpack',
  ].map((name) => join(OUT, name))
  const pack = (...args: string[]) => run([...DSH_PACK, ...args])
  const copyRoot = () => [remove(second, moved, cold), run(['cp', '-a', root, second])]
  const inRoot = ['--root', root]
  const inSecond = ['--root', second]
  const selection = { ids: [id] }
  return [
    { name: 'list', args: ['list', ...inRoot], call: ['listSessions', { root }] },
    { name: 'usage', args: ['usage', ...inRoot], call: ['usage', { root }] },
    { name: 'doctor --deep', args: ['doctor', '--deep', ...inRoot], call: ['doctor', { root, deep: true }] },
    { name: 'search', args: ['search', 'Session 7', ...inRoot], call: ['search', { root, text: 'Session 7' }] },
    { name: 'show the largest log', args: ['show', id, ...inRoot], call: ['showSession', { root, id }] },
    {
      name: 'share it as HTML',
      prepare: () => remove(page),
      args: ['share', id, '-o', page, ...inRoot],
      call: ['share', { root, id, output: page }],
    },
    {
      name: 'export --all',
      prepare: () => remove(archive),
      args: ['export', '--all', '-o', archive, ...inRoot],
      call: ['exportSessions', { root, selection: { all: true }, output: archive }],
    },
    {
      name: 'restore',
      prepare: () => remove(second, moved),
      args: ['restore', archive, '--map', `${projects}=${moved}`, '--mkdir', ...inSecond],
      call: ['restore', { source: archive, root: second, map: [{ from: projects, to: moved }], mkdir: true }],
    },
    {
      name: 'move the largest log',
      prepare: copyRoot,
      args: ['move', id, '--to', moved, '--mkdir', ...inSecond],
      call: ['move', { root: second, selection, to: moved, mkdir: true }],
    },
    {
      name: 'remove it into a file',
      prepare: copyRoot,
      args: ['remove', id, '--into', cold, ...inSecond],
      call: ['removeSessions', { root: second, selection, into: cold }],
    },
    {
      name: 'First backup',
      prepare: () => remove(repository, STATE),
      args: ['backup', repository, ...inRoot],
      call: ['backup', { root, repository }],
    },
    {
      name: 'Nightly backup',
      prepare: grow,
      args: ['backup', repository, ...inRoot],
      call: ['backup', { root, repository }],
    },
    {
      name: 'sync a new machine',
      prepare: () => [remove(synced, second, STATE), pack('sync', synced, ...inRoot)],
      args: ['sync', synced, ...inSecond],
      call: ['sync', { root: second, repository: synced }],
    },
    {
      name: "sync a night's work in",
      prepare: async () => [await grow(), pack('sync', synced, ...inRoot)],
      args: ['sync', synced, ...inSecond],
      call: ['sync', { root: second, repository: synced }],
    },
  ]
}

async function measure(prepare: Job['prepare'], command: Command, check?: (output: string) => void) {
  const contender = { prepare, commands: () => [command], check }
  const seconds = []
  for (let round = 0; round < ROUNDS; round++) seconds.push(await time(contender))
  return { seconds: median(seconds), peak: (await peakMemory(contender)).toFixed(0) }
}

export async function fronts() {
  const { FRONTS_SHAPE = 'other' } = process.env
  const root = await generatedRoot(FRONTS_SHAPE)
  printHead(`fronts, on ${FRONTS_SHAPE}`, 'Job', 'Command (s)', 'Library over command', 'Peak (MB)', 'Library (MB)')
  for (const { name, prepare, args, call } of jobsOn(root)) {
    const [job, options] = call
    const command = await measure(prepare, [...DSH_PACK, ...args])
    const library = await measure(
      prepare,
      [process.execPath, '--input-type=module', '-e', CALL, LIBRARY, job, JSON.stringify(options)],
      (output) => assert.deepEqual(JSON.parse(output).problems, []),
    )
    printRow(name, command.seconds, library.seconds / command.seconds, command.peak, library.peak)
  }
  root.reset()
}
