import { archive } from './archive.js'
import { backup } from './backup.js'
import { bench } from './bench.js'
import { changes } from './changes.js'
import { cli } from './cli.js'
import { common } from './common.js'
import { doctor } from './doctor.js'
import { dsh } from './dsh.js'
import { events } from './events.js'
import { exporting } from './export.js'
import { find } from './find.js'
import { frames } from './frames.js'
import { help } from './help.js'
import { plugin } from './plugin.js'
import { prune } from './prune.js'
import { remove } from './remove.js'
import { repository } from './repository.js'
import { restore } from './restore.js'
import { schedule } from './schedule.js'
import { session } from './session.js'
import { setup } from './setup.js'
import { sources } from './sources.js'
import { sync } from './sync.js'
import { system } from './system.js'
import { tree } from './tree.js'
import { usage } from './usage.js'
import { verify } from './verify.js'

export const chinese = [
  archive,
  backup,
  bench,
  changes,
  cli,
  common,
  doctor,
  dsh,
  events,
  exporting,
  find,
  frames,
  help,
  plugin,
  prune,
  remove,
  repository,
  restore,
  schedule,
  session,
  setup,
  sources,
  sync,
  system,
  usage,
  tree,
  verify,
] as const
