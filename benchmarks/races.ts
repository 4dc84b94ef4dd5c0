// Each job, as dsh-pack does it and as its peers do.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { type Command, type Contender, DSH_PACK, NODE_START, remove, run, shell, WORK, STATE } from './measure.js'
import type { GeneratedRoot } from './roots.js'

export interface Race {
  job: string
  /** Our time over the peer's, on heavy and on many. */
  targets?: [heavy: number | undefined, many?: number]
  /** Before each round, for both sides. */
  before?(): unknown
  /** What either side reads, beside the root. */
  reads?: string[]
  ours: Contender
  /** The fastest of them counts. */
  peers: Record<string, Contender>
  /** It needs many rounds, and neither side disturbs the page cache. */
  isShort?: boolean
}

export const OUT = join(WORK, 'out')
const [REPO, PRUNED, RESTIC, BORG, ARCHIVE, TAR, TARGET, MOVED] = [
  'repo',
  'pruned',
  'restic',
  'borg',
  'all.dshpack',
  'all.tar',
  'target',
  'moved',
].map((name) => join(OUT, name)) as string[]
const [SYNCED, SECOND] = [join(OUT, 'synced'), join(OUT, 'second-machine')]
/** As many snapshots as 7 daily, 4 weekly and 12 monthly ones can be. */
export const KEPT = 23
const FLOOR = [process.execPath, fileURLToPath(new URL('floor.cjs', import.meta.url))]
const HASH_FLOOR = [process.execPath, fileURLToPath(new URL('floor-hash.cjs', import.meta.url))]
const TAR_AND_TEST = `(tar cf "$2" -C "$1" . && sync "$2") &
find "$1" -name "*.zstd" -print0 | xargs -0 -n 50 -P "$(nproc)" zstd -tq --no-asyncio
wait $!`

/** `alone` says that no peer will run, so theirs need no repositories. */
export function racesOn(root: GeneratedRoot, alone = false): Race[] {
  const pack = (...args: string[]): Command => [...DSH_PACK, ...args, '--json']
  const holdsAll = (output: string) => {
    const { sessions } = JSON.parse(output)
    assert.equal(sessions.length ?? sessions, root.sessions)
  }
  const only = (...commands: Command[]): Contender => ({ commands: () => commands })
  const node = { 'node -e 0': only(NODE_START) }

  // The peers skip encryption where they can, and compression of what is compressed already.
  const restic = (...args: string[]): Command => ['restic', '-q', '-r', RESTIC, ...args]
  const resticNight = () => [restic('backup', '--compression=off', root.path), restic('check', '--read-data')]
  const borgCheck = ['borg', 'check', '--verify-data', BORG]
  const borgNight = () => [['borg', 'create', '--compression=none', `${BORG}::${Date.now()}`, root.path], borgCheck]
  const freshRestic = () => [remove(RESTIC), run(restic('init'))]
  const freshBorg = () => [remove(BORG, join(WORK, 'home')), run(['borg', 'init', '--encryption=none', BORG])]
  const testLogs = shell('find "$1" -name "*.zstd" -print0 | xargs -0 zstd -tq --no-asyncio', root.path)
  const backup = { commands: () => [pack('backup', REPO, '--root', root.path)], check: holdsAll }
  const firstBackup = { ...backup, prepare: () => remove(REPO, STATE) }

  const exportAll = {
    prepare: () => remove(ARCHIVE),
    commands: () => [pack('export', '--all', '-o', ARCHIVE, '--root', root.path)],
    check: holdsAll,
  }
  const restoreFrom = (source: string): Contender => ({
    prepare: () => remove(TARGET, MOVED),
    commands: () => [pack('restore', source, '--root', TARGET, '--map', `${root.projects}=${MOVED}`, '--mkdir')],
    check: () => holdsAll(run(pack('doctor', '--deep', '--root', TARGET))),
  })
  const resticRestore = {
    prepare: () => remove(TARGET),
    commands: () => [restic('restore', `latest:${root.path}`, '--target', TARGET), ['sync']],
    check: () => run(['diff', '-rq', root.path, TARGET]),
  }
  const verifyOf = (path: string) => ({
    ...only(pack('verify', path)),
    check: (output: string) => assert.ok(JSON.parse(output).checked[0].size > 0),
  })
  const ensure = (path: string, { prepare, commands }: Contender) => {
    if (fs.existsSync(path)) return
    prepare?.()
    for (const command of commands()) run(command)
  }
  const ensureStores = () => {
    ensure(REPO, firstBackup)
    if (alone) return
    ensure(RESTIC, { prepare: freshRestic, commands: resticNight })
    ensure(BORG, { prepare: freshBorg, commands: borgNight })
  }
  const ensureAll = () => [ensureStores(), ensure(ARCHIVE, exportAll)]
  const aNightPasses = () => {
    ensureStores()
    return root.grow()
  }
  const pruningBackup = {
    commands: () => [pack('backup', PRUNED, '--root', root.path, '--keep-last', String(KEPT))],
    check: (output: string) => assert.equal(JSON.parse(output).pruning.snapshots.length, KEPT + 1),
  }
  const tar = {
    prepare: () => remove(TAR),
    commands: () => [['tar', 'cf', TAR, '-C', root.path, '.'], ['sync', TAR], ['sha256sum', TAR], testLogs],
  }
  const copyAndSync = { prepare: () => remove(TARGET), commands: () => [['cp', '-r', root.path, TARGET], ['sync']] }
  // No log has the text, so both sides read everything, and end with status 1.
  const findsNothing = (command: Command) => only(shell('"$@" || [ $? = 1 ]', ...command))
  const searchRace = (job: string, [text, ...flags]: string[], targets?: Race['targets']): Race => ({
    job,
    targets,
    ours: {
      ...findsNothing(pack('search', text!, ...flags, '--root', root.path)),
      check: (output) => {
        const { searched, matches, problems } = JSON.parse(output)
        assert.deepEqual([searched, matches, problems], [root.sessions, [], []])
      },
    },
    peers: { 'rg -z -i': findsNothing(['rg', '-z', '-i', text!, join(root.path, 'sessions')]) },
  })

  return [
    {
      job: 'First backup',
      targets: [0.4, 0.4],
      ours: firstBackup,
      peers: {
        'restic, zstd -t': { prepare: freshRestic, commands: () => [...resticNight(), testLogs] },
        'borg, zstd -t': { prepare: freshBorg, commands: () => [...borgNight(), testLogs] },
      },
    },
    {
      job: 'First backup, peer not decoding',
      ours: firstBackup,
      peers: {
        restic: { prepare: freshRestic, commands: resticNight },
        borg: { prepare: freshBorg, commands: borgNight },
      },
    },
    { job: 'export --all', targets: [0.4, 0.5], ours: exportAll, peers: { 'tar, sha256sum, zstd -t': tar } },
    {
      job: 'verify an archive',
      reads: [ARCHIVE, BORG],
      targets: [0.2, 0.33],
      before: ensureAll,
      ours: verifyOf(ARCHIVE),
      peers: { borg: only(borgCheck) },
    },
    {
      job: 'verify a repository',
      reads: [REPO, BORG],
      targets: [0.2, 0.33],
      before: ensureAll,
      ours: verifyOf(REPO),
      peers: { borg: only(borgCheck) },
    },
    {
      job: 'restore an archive',
      reads: [ARCHIVE, RESTIC],
      targets: [undefined, 0.5],
      before: ensureAll,
      ours: restoreFrom(ARCHIVE),
      peers: { restic: resticRestore },
    },
    {
      job: 'restore a snapshot',
      reads: [REPO, RESTIC],
      targets: [undefined, 0.5],
      before: ensureAll,
      ours: restoreFrom(REPO),
      peers: { restic: resticRestore },
    },
    {
      job: 'restore an archive, against cp',
      reads: [ARCHIVE],
      targets: [0.9],
      before: ensureAll,
      ours: restoreFrom(ARCHIVE),
      peers: { 'cp -r, sync': copyAndSync },
    },
    {
      job: 'Nightly backup',
      reads: [REPO, RESTIC, BORG],
      targets: [0.125, 0.2],
      before: aNightPasses,
      ours: backup,
      peers: { restic: { commands: resticNight }, borg: { commands: borgNight } },
    },
    {
      job: 'Nightly backup and prune, peer not pruning',
      reads: [PRUNED, RESTIC, BORG],
      before: () => {
        for (let nights = fs.existsSync(PRUNED) ? 0 : KEPT; nights > 0; nights--) run(pruningBackup.commands()[0]!)
        return aNightPasses()
      },
      ours: pruningBackup,
      peers: { restic: { commands: resticNight }, borg: { commands: borgNight } },
    },
    {
      job: 'sync with nothing new',
      targets: [0.33, 0.33],
      isShort: true,
      before: () => {
        ensureStores()
        if (!fs.existsSync(SECOND)) {
          run(pack('sync', SYNCED, '--root', root.path))
          run(pack('sync', SYNCED, '--root', SECOND))
        }
        run(pack('sync', SYNCED, '--root', root.path))
      },
      ours: {
        ...only(pack('sync', '--root', root.path)),
        check: (output) => {
          const { change, backup, machines } = JSON.parse(output)
          assert.deepEqual([change, backup, machines.length], [null, null, 1])
        },
      },
      peers: { 'restic backup': only(restic('backup', '--compression=off', root.path)) },
    },
    { job: 'usage', isShort: true, ours: only([...DSH_PACK, 'usage', '--root', root.path]), peers: node },
    {
      job: 'list',
      targets: [5, 12],
      isShort: true,
      ours: {
        ...only([...DSH_PACK, 'list', '--root', root.path]),
        check: (output) => assert.equal(output.split('\n').length, root.sessions + 3),
      },
      peers: node,
    },
    {
      job: 'export one small session',
      isShort: true,
      ours: {
        ...only(pack('export', root.smallSession, '-o', join(OUT, 'one'), '--overwrite', '--root', root.path)),
        check: (output) => assert.equal(JSON.parse(output).sessions.length, 1),
      },
      peers: node,
    },
    searchRace('search', ['Kubernetes'], [0.4, 0.33]),
    searchRace('search, Chinese', ['登录超时'], [0.4, 0.33]),
    searchRace('search --regex', ['kuber.etes', '--regex']),
    {
      job: 'show the largest log, first screen',
      targets: [5],
      isShort: true,
      ours: {
        ...only(shell('"$@" | head -n 50', ...DSH_PACK, 'show', root.largestSession, '--root', root.path)),
        check: (output) => assert.match(output, /^## User/m),
      },
      peers: node,
    },
    {
      job: 'show the largest log, all of it',
      ours: {
        ...only([...DSH_PACK, 'show', root.largestSession, '--root', root.path]),
        check: (output) => assert.match(output, /^## Assistant/m),
      },
      peers: node,
    },
    {
      job: 'doctor',
      targets: [5, 12],
      isShort: true,
      ours: { ...only(pack('doctor', '--root', root.path)), check: holdsAll },
      peers: node,
    },
    {
      job: '--help',
      targets: [3, 3],
      isShort: true,
      ours: { ...only([...DSH_PACK, '--help']), check: (output) => assert.match(output, /^Usage/) },
      peers: node,
    },
    { job: 'Floor: list on one thread', isShort: true, ours: only([...FLOOR, root.path]), peers: node },
    { job: 'Floor: list on two threads', isShort: true, ours: only([...FLOOR, root.path, 'two']), peers: node },
    {
      job: 'Floor: cp and sync',
      reads: [RESTIC],
      before: ensureAll,
      ours: copyAndSync,
      peers: { restic: resticRestore },
    },
    {
      job: 'Floor: hash an archive',
      reads: [ARCHIVE, BORG],
      before: ensureAll,
      ours: only([...HASH_FLOOR, ARCHIVE]),
      peers: { borg: only(borgCheck) },
    },
    {
      job: 'Floor: hash a repository',
      reads: [REPO, RESTIC, BORG],
      before: aNightPasses,
      ours: only(shell('top=$1; shift; find "$top" -type f -exec "$@" {} +', REPO, ...HASH_FLOOR)),
      peers: { restic: { commands: resticNight }, borg: { commands: borgNight } },
    },
    {
      job: 'Floor: tar, while zstd -t runs on every core',
      ours: { ...tar, commands: () => [shell(TAR_AND_TEST, root.path, TAR)] },
      peers: { 'tar, sha256sum, zstd -t': tar },
    },
  ]
}
