import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { onTestFinished } from 'vitest'
import { folder, scratch } from './files.js'

/** Mounting takes root and a loop device, so it is done only where it is asked for. */
export const canMountExfat =
  process.env.DSH_PACK_TEST_ALL !== undefined && ['/dev/fuse', '/dev/loop-control'].every(fs.existsSync)

/** An empty disk that ignores letter case, until the test ends. */
export function mountExfat() {
  const at = scratch()
  const [image, disk] = [at('image'), folder(at('disk'))]
  fs.writeFileSync(image, '')
  fs.truncateSync(image, 32 * 2 ** 20)
  execFileSync('mkfs.exfat', [image])
  const device = execFileSync('losetup', ['--find', '--show', image], { encoding: 'utf8' }).trim()
  try {
    execFileSync('mount.exfat-fuse', [device, disk], { stdio: 'ignore' })
  } finally {
    // The device goes once the disk is unmounted.
    execFileSync('losetup', ['--detach', device])
  }
  onTestFinished(() => void execFileSync('umount', [disk]))
  return disk
}
