// DSH serves a package's client module only for a row that names the package itself, or one of its files by path.
export const name = 'dsh-pack-page'

export function apply(): void {}
