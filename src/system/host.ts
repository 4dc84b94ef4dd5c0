import { hostname } from 'node:os'

/** This machine's name, in a form that is safe in a file name on every system. */
export function hostLabel(): string {
  const label = hostname().replace(/\..*/, '').toLowerCase()
  return (
    encodeURIComponent(label)
      .replace(/[^\w-]/g, '')
      .slice(0, 40) || 'host'
  )
}
