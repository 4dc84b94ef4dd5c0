// Its rules take long to load, so import it only when a text is to be scanned.
import { ownCredentialsOf } from './own-credentials.js'
import { findByOwnRules, withoutAddress } from './own-rules.js'
import type { Secret } from './secret.js'
import { findBySecretlint } from './secretlint-rules.js'

/** Finds secrets by their form, and by the values in a home's credential files. No scanner finds them all. */
export class SecretScanner {
  readonly own: Secret[]

  constructor(...roots: string[]) {
    this.own = roots.flatMap(ownCredentialsOf).map((value) => ({ kind: 'own-credential', value }))
  }

  /** Each value once, under the kind of the most telling rule that found it. */
  async find(text: string): Promise<Secret[]> {
    const own = this.own.filter(({ value }) => text.includes(value))
    const byValue = new Map<string, Secret>()
    for (const secret of [...own, ...(await findBySecretlint(text)).map(withoutAddress), ...findByOwnRules(text)])
      if (!byValue.has(secret.value)) byValue.set(secret.value, secret)
    return [...byValue.values()]
  }
}
