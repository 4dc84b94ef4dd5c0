// What one origin of the repository owes. It goes only by what the root held and what backups reported.
import { type Holdings, isLabel } from './root.js'

export function intersection(left: Set<string>, right: Set<string>) {
  return new Set([...left].filter((fact) => right.has(fact)))
}

function subjectOf(label: string) {
  return label.split(':')[0]
}

/** One run of `backup`. */
export interface Night {
  /** What the root held at every moment at which this backup, or one beside it, could look. */
  facts: Set<string>
  workspaceIds: string[]
  /** The same, without the files that it could not read. */
  readable: Set<string>
}

export class Ledger {
  /** Each fact that must be restorable, the step that backed it up, and the workspaces of the registries that held it. */
  readonly owed = new Map<string, { step: number; workspaceIds: Set<string> }>()
  /** What no backup since the last good one can have found missing, which even `dropDeleted` must keep. */
  #undeleted = new Set<string>()
  #running = new Set<Night>()

  begin(all: Holdings): Night {
    const night = { facts: all.facts, readable: all.facts, workspaceIds: all.workspaceIds }
    this.#running.add(night)
    return night
  }

  /** A backup has had the chance to see the root in this state, whether or not it goes on to succeed. */
  look(all: Holdings, readable: Holdings) {
    for (const night of this.#running) {
      night.facts = intersection(night.facts, all.facts)
      night.readable = intersection(night.readable, readable.facts)
    }
    this.#undeleted = intersection(this.#undeleted, readable.facts)
    this.#releaseChangedLabels(readable)
  }

  /** `promised` is undefined if the backup did not report success. */
  end(night: Night, promised: Set<string> | undefined, step: number) {
    this.#running.delete(night)
    if (!promised) return
    for (const fact of promised) {
      if (!this.owed.has(fact)) this.owed.set(fact, { step, workspaceIds: new Set() })
      for (const id of night.workspaceIds) this.owed.get(fact).workspaceIds.add(id)
    }
    this.#undeleted = night.readable
    for (const other of this.#running) this.#undeleted = intersection(this.#undeleted, other.readable)
  }

  dropDeleted() {
    this.releaseAllBut(this.#undeleted)
  }

  releaseAllBut(kept: Set<string>) {
    for (const fact of this.owed.keys()) if (!kept.has(fact)) this.owed.delete(fact)
  }

  /** A label was changed, not lost, if the registry that held it lives on without it, or another has taken its place. */
  #releaseChangedLabels({ facts, workspaceIds }: Holdings) {
    const subjects = new Set([...facts].filter(isLabel).map(subjectOf))
    for (const [fact, debt] of this.owed) {
      if (!isLabel(fact) || facts.has(fact)) continue
      const isSameRegistry = workspaceIds.some((id) => debt.workspaceIds.has(id))
      if (isSameRegistry || subjects.has(subjectOf(fact))) this.owed.delete(fact)
    }
  }
}
