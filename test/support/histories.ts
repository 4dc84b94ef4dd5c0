// Things that happen to a session, as makers of frames for `work` and `append`.
import fs from 'node:fs'
import { aTurn, bodyOf, carry, logOf, twoMachines } from './roots.js'

/** Session `id` is on both machines, and the same. */
export async function inStep() {
  const machines = await twoMachines()
  await carry(machines.A, machines.B, machines.toB)
  const { id } = machines.plain
  return { ...machines, id, body: (root: string) => bodyOf(fs.readFileSync(logOf(root, id))) }
}

export const event =
  (type: string, data = {}, extra = {}) =>
  (transcript) => [transcript.event(type, data, extra)]
export const all =
  (...makers) =>
  (transcript) =>
    makers.flatMap((make) => make(transcript))
export const nothing = () => []
export const twoTurns = all(aTurn, aTurn)
export const rename = (title: string) => (transcript) => [transcript.title(title)]
export const mode = (name: string) => event('sandbox/mode', { mode: name })
export const changeDirectory = (cwd: string) => event('working-directory/change', { cwd })
export const pluginRecord = event('plugin:viewer/seen', {}, { ignorable: true })
export const command = (...effects) =>
  all(
    event('command/run', { commandId: 'cmd-1', name: 'some', args: '', source: { kind: 'user' } }),
    ...effects,
    event('command/done', { commandId: 'cmd-1', kind: 'success', text: 'Done.' }),
  )
