import { expect, it } from 'vitest'
import { Log } from '../../src/dsh/log/log.js'
import { compareLogs } from '../../src/session/compare-logs.js'

const line = (type: string, seq: number, data = {}, extra = {}) =>
  JSON.stringify({ type, seq, time: seq, data, ...extra })

/** A plain log that is read in chunks of seven bytes. */
function logOf(version: number, lines: string[]) {
  const bytes = Buffer.from(lines.map((each) => `${each}\n`).join(''))
  const chunks = Array.from({ length: Math.ceil(bytes.length / 7) }, (_, at) => bytes.subarray(7 * at, 7 * at + 7))
  const header = { type: 'session' as const, version, id: 's', createdAt: 0 }
  return new Log({
    path: 's',
    version,
    compressed: false,
    header,
    headerBytes: 0,
    size: bytes.length,
    read: () => chunks,
  })
}

const START = line('turn/start', 0)
const END = line('turn/end', 2)
const moved = (cwd: string) => line('working-directory/change', 1, { cwd })
const said = (text: string) => line('user/message', 1, { text })

it('learns the same of a copy that has only grown as a whole reading does', async () => {
  const mode = (seq: number, mode: string) => line('sandbox/mode', seq, { mode })
  const start = [START, mode(1, 'read-only'), END]
  const grown = [...start, mode(3, 'read-only'), line('session/title', 4, { title: '新', source: { kind: 'user' } })]
  const incoming = logOf(4, grown)
  expect(await compareLogs(logOf(4, start), incoming)).toMatchObject({
    incomingWork: false,
    replacement: { log: incoming },
  })
  expect(incoming.knownFacts).toEqual(await logOf(4, grown).facts())
  expect((await compareLogs(logOf(4, start), logOf(4, [...start, mode(3, 'workspace-write')]))).incomingWork).toBe(true)
  expect((await compareLogs(logOf(4, start), logOf(4, [...start, mode(7, 'read-only')]))).incomingDamaged).toBe(true)
})

it.each([
  ['names another folder', 4, [START, moved('/a'), END], [START, moved('C:\\项目'), END], false],
  ['is spelled with spaces', 4, [START, said('a').replaceAll('":', '": '), END], [START, said('a'), END], false],
  ['says something else', 4, [START, said('/a'), END], [START, said('/b'), END], true],
  ['goes on after another folder', 4, [START, moved('/a'), END], [START, moved('/b')], true],
  ["has a plugin's record", 4, [START, line('plugin:a/b', 1, {}, { ignorable: true })], [START], false],
  ['has an ignorable event of a later DSH', 4, [START, line('notes/put', 1, {}, { ignorable: true })], [START], true],
  ['has lines of a later format that we cannot read', 5, [START, '{"kind":"turn"}'], [START], true],
  ['has events of a later format with odd numbers', 5, [START, line('note', 0.5)], [START], true],
])('tells whether a log that %s has work of its own', async (_, version, ours, theirs, hasWork) => {
  expect((await compareLogs(logOf(version, ours), logOf(version, theirs))).localWork).toBe(hasWork)
})
