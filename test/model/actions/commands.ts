// The user runs dsh-pack, and waits for it.
import fs from 'node:fs'
import { cliSignalledAt } from '../../support/cli.js'
import { turnsIn } from '../frames.js'
import { runJob } from '../job.js'
import { intersection } from '../ledger.js'
import { requireAll, Violation } from '../oracle.js'
import { holdingsOf, isTurn, logsIn, sessionOf } from '../root.js'
import type { Context } from './action.js'
import { settle } from './surroundings.js'
import { anyFault, backupTask, conclude, describeFault, pruneTask, recoveryTask, type Task } from './tasks.js'

async function perform({ world, random, count }: Context, task: Task | undefined) {
  if (!task) return undefined
  const fault = anyFault(random)
  const outcome = await runJob(task.call, world.conditions({ fault }))
  if (outcome.error?.code === 'killed') count('kills')
  const ending = await conclude(task, outcome, true)
  return `${task.description}${outcome.struck ? describeFault(fault) : ''} → ${ending}`
}

export function backup(context: Context) {
  return perform(context, backupTask(context))
}

export function prune(context: Context) {
  return perform(context, pruneTask(context))
}

export async function recover(context: Context) {
  return perform(context, await recoveryTask(context))
}

/** From any root's snapshots, so that sessions travel and diverge. */
export async function restore(context: Context) {
  const { world, random, root, oracle } = context
  const choices = { origin: random.chance(0.5) ? context.origin : random.pick(world.origins) }
  if (choices.origin === context.origin && random.chance(0.6)) {
    oracle.refresh()
    choices.snapshot = random.pick(await oracle.snapshotIds())
  }
  if (random.chance(0.5)) choices.onConflict = 'replace'
  const log = random.pick(logsIn(world.rootOf(choices.origin)))
  if (log && random.chance(0.3)) choices.selection = { ids: [sessionOf(log)] }
  world.typedSinceRestore.get(context.origin).clear()
  const options = { source: world.repository, root, force: true, ...choices }
  return perform(context, { call: { name: 'restore', options }, description: `restore ${JSON.stringify(choices)}` })
}

export function undo(context: Context) {
  const { world, root, origin } = context
  const typed = intersection(holdingsOf(root).facts, world.typedSinceRestore.get(origin))
  return perform(context, {
    call: { name: 'undo', options: { root, force: true } },
    description: 'undo',
    end: () => requireAll(typed, holdingsOf(root).facts, 'undo lost a turn', 'the root'),
  })
}

/** An export that reports no problem holds every turn that a restore of its snapshot gives. */
export async function exportSnapshot(context: Context) {
  const { world, random, root, origin, oracle } = context
  oracle.refresh()
  const snapshot = random.pick(await oracle.snapshotIds())
  if (!snapshot) return undefined
  const turns = [...(await oracle.restore(snapshot)).facts].filter(isTurn)
  const options = { from: world.repository, root, origin, snapshot, selection: { all: true } }
  return perform(context, {
    call: { name: 'exportSessions', options },
    description: `export ${snapshot}`,
    end({ result }) {
      if (result?.problems.length === 0)
        requireAll(turns, new Set(turnsIn(result.archive)), 'export fell short', `the export of ${snapshot}`)
    },
  })
}

/** If it finds no damage, every snapshot restores. */
export function verify(context: Context) {
  const { world, random, origin, oracle } = context
  return perform(context, {
    call: { name: 'verify', options: { paths: [world.repository], origin, deep: random.chance(0.5) } },
    description: 'verify',
    async end({ result }) {
      if (!result || result.problems.length > 0) return
      oracle.refresh()
      for (const id of await oracle.snapshotIds()) {
        const { error } = await oracle.restore(id)
        if (error) throw new Violation('verify missed damage', error)
      }
    },
  })
}

export async function backupToUnpluggedDisk({ world, root, origin, oracle, paused }: Context) {
  if (oracle.ledger.owed.size === 0 || paused.length > 0) return undefined
  const away = world.scratch()
  fs.renameSync(world.repository, away)
  const options = { repository: world.repository, root, origin }
  const { result, error } = await runJob({ name: 'backup', options }, world.conditions())
  if (result || fs.existsSync(world.repository))
    throw new Violation('repository made anew', 'a backup made a repository where the known one had vanished')
  fs.renameSync(away, world.repository)
  return `backup while the disk is unplugged → ${error.code}`
}

/** The command line has the real clock, which is a jump from the world's. */
export async function killCommandLine(context: Context) {
  const { world, random, root, origin, count } = context
  const settled = await settle(context)
  const task = backupTask(context, { keepLast: 1 })
  const nth = random.between(1, 16)
  const args = ['backup', world.repository, '--root', root, '--origin', origin, '--keep-last', '1', '--json']
  const { stdout } = cliSignalledAt(nth, args)
  const wasKilled = stdout === ''
  if (wasKilled) count('real kills')
  const report = wasKilled ? { error: { code: 'killed' } } : JSON.parse(stdout)
  const outcome = report.error ? { error: report.error } : { result: report }
  const ending = await conclude(task, { ...outcome, filesRead: new Set() }, true)
  return [...settled, `${task.description} as a process, SIGKILL at ${nth} changes → ${ending}`].join('; ')
}
