// Where the other machines' projects are here: by restore's rules, by what the user said before, and by git.
import { isSamePath } from '../../system/paths.js'
import type { DestinationOptions } from '../restore/destinations.js'
import { localFolder, type Mapping } from '../restore/path-map.js'
import type { Memory } from './memory.js'

export interface Places {
  options: DestinationOptions
  /** The mappings that were given this time. */
  typed: Mapping[]
  /** Folders that count if they exist. */
  hints: Mapping[]
}

function withNewer(earlier: Mapping[] = [], newer: Mapping[]): Mapping[] {
  const isReplaced = ({ from }: Mapping): boolean =>
    newer.some((each) => each.from === from || isSamePath(each.from, from))
  return [...earlier.filter((mapping) => !isReplaced(mapping)), ...newer]
}

/** New mappings and answers are entered in `memory`. A folder is asked about only once. */
export function placesOf(given: DestinationOptions, memory: Memory): Places {
  const { to, mkdir, keepPaths, chooseFolder } = given
  const typed = (given.map ?? []).map((mapping) => ({ from: mapping.from, to: localFolder(mapping.to, '--map') }))
  memory.map = withNewer(memory.map, typed)

  const ask: DestinationOptions['chooseFolder'] = async (from, likely, isGone) => {
    if (!chooseFolder || memory.declined?.includes(from)) return undefined
    const answer = await chooseFolder(from, likely, isGone)
    if (answer) memory.answers = withNewer(memory.answers, [{ from, to: localFolder(answer, '--map') }])
    else memory.declined = [...(memory.declined ?? []), from]
    return answer
  }
  const map = to === undefined ? memory.map : typed
  return { options: { map, to, mkdir, keepPaths, chooseFolder: ask }, typed, hints: memory.answers ?? [] }
}
