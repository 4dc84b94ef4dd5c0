import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { join } from 'node:path'

/** What `npm pack` gives, from the build that is there. Packing the checkout would rebuild it under other tests. */
export function packInto(folder: string) {
  const manifest = JSON.parse(fs.readFileSync('package.json', 'utf8'))
  const copy = join(folder, 'package')
  for (const name of manifest.files) fs.cpSync(name, join(copy, name), { recursive: true })
  fs.writeFileSync(join(copy, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }))
  return join(copy, execFileSync('npm', ['pack', '--silent'], { cwd: copy, encoding: 'utf8' }).trim())
}
