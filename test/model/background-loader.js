// A thread does not inherit the means to load TypeScript.
import { register } from 'tsx/esm/api'

register()
await import('./background-thread.ts')
