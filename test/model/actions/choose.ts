import { Random } from '../random.js'
import type { Action } from './action.js'
import * as commands from './commands.js'
import * as concurrency from './concurrency.js'
import * as damage from './damage.js'
import * as surroundings from './surroundings.js'
import * as work from './work.js'

type Weights = [Action, number][]

const ALWAYS: Weights = [
  [work.newSession, 4],
  [work.takeTurn, 10],
  [work.openSession, 1],
  [commands.backup, 16],
  [commands.prune, 5],
  [surroundings.passTime, 5],
]

/** Each run has about half of these themes, so that it meets the same few faults often enough to combine them. */
const THEMES: Record<string, Weights> = {
  damage: [
    [damage.flipBit, 3],
    [damage.tearTail, 1.5],
    [damage.cutLog, 1.5],
    [damage.padWithZeros, 1.5],
    [damage.replaceByDivergedCopy, 3],
  ],
  deletion: [
    [damage.deleteSession, 4],
    [damage.deleteRoot, 0.3],
  ],
  labels: [
    [work.renameWorkspace, 3],
    [work.markSession, 3],
    [damage.deleteRegistry, 2],
    [damage.damageRegistry, 0.7],
  ],
  restores: [
    [commands.restore, 4],
    [commands.undo, 2],
    [commands.recover, 0.5],
    [commands.exportSnapshot, 0.5],
    [commands.verify, 0.5],
  ],
  clocks: [[surroundings.setClock, 3]],
  sync: [
    [surroundings.delayFiles, 4],
    [surroundings.deliverLateFiles, 3],
    [surroundings.bringBackFiles, 3],
  ],
  unreadable: [
    [surroundings.makeUnreadable, 4],
    [surroundings.makeReadable, 4],
  ],
  concurrency: [
    [concurrency.startJob, 6],
    [concurrency.resumeJob, 6],
    [surroundings.deleteLocks, 2],
  ],
  rot: [[surroundings.rotRepository, 0.7]],
  unplugging: [[commands.backupToUnpluggedDisk, 0.3]],
  images: [
    [work.showImage, 2],
    [damage.loseImage, 1],
  ],
}

export function themesOf(seed: number, without: string[]) {
  const random = new Random(seed, 'themes')
  return Object.keys(THEMES).filter((theme) => random.chance(0.6) && !without.includes(theme))
}

export function chooseAction(random: Random, themes: string[]) {
  const weights = [...ALWAYS, ...themes.flatMap((theme) => THEMES[theme])]
  let rest = random.next() * weights.reduce((total, [, weight]) => total + weight, 0)
  for (const [action, weight] of weights) {
    rest -= weight
    if (rest < 0) return action
  }
  return work.takeTurn
}
