import type { Chunks } from '../system/chunks.js'
import { STATE_FOLDER } from './history.js'
import type { Step } from './plan.js'

export const QUARANTINE = `${STATE_FOLDER}/quarantine`

/** Named by content, so that setting the same bytes aside twice makes one file. Only undoing the change removes it. */
export function quarantineStep(originalPath: string, checksum: string, size: number, content: () => Chunks): Step {
  const [folder, name] = ['', ...originalPath.split('/')]
    .slice(-2)
    .map((part) => part.replace(/[^\w.-]|\.+$/g, '_').slice(0, 80))
  return { path: `${QUARANTINE}/${checksum}-${folder}-${name}`, size, content }
}
