// Which title a session gets when its copies were renamed in different generations.

export interface TitleMerge {
  /** The title to append to the generation that DSH reads. */
  rename?: string
  /** Titles that the user gave, and that lose to another. */
  lost: string[]
}

/** Whether the last of `others` is a title that `shown` has not seen, or has seen only before it was given again. */
function isNews(shown: string[], others: string[], title: string): boolean {
  if (title === shown.at(-1)) return false
  const continuesShown = shown.every((each, at) => others[at] === each)
  return continuesShown || !shown.includes(title)
}

/**
 * Each list holds the titles that the user gave in one log, in order. A title is taken if its log knew of the title
 * that shows. No clock decides, since the logs may come from two machines.
 */
export function mergeTitles(inTop: string[], inOthers: string[][]): TitleMerge {
  const shown = [...inTop]
  const merge: TitleMerge = { lost: [] }
  for (const others of inOthers) {
    const title = others.at(-1)
    if (title === undefined || !isNews(shown, others, title)) continue
    const current = shown.at(-1)
    if (current === undefined || others.includes(current)) {
      shown.push(title)
      merge.rename = title
    } else merge.lost.push(title)
  }
  return merge
}
