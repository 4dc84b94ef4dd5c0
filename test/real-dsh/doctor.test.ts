import { expect, it } from 'vitest'
import { cli, cliJson } from '../support/cli.js'
import { copy, edit, flipped, scratch, tree } from '../support/files.js'
import { dsh, recorded, sessionsInDsh } from '../support/real-dsh.js'
import { breakRoot, faultsNamed, ROOT_FAULTS } from '../support/root-faults.js'
import { exportAll, logOf } from '../support/roots.js'

const { copyTo, idOf } = recorded()
const TITLE = 'plain in my project'

/** On a copy, since DSH writes to any root that it starts on. */
async function symptomOf(root: string, id: string) {
  const { error, sessions } = await dsh('inspect', copy(root, `${root}-seen`))
  const session = sessions?.find((each) => each.id === id)
  if (error) return /did not start/.test(error) ? 'no start' : error
  if (!session || session.error) return session ? 'does not open' : 'hidden'
  return session.title !== TITLE ? 'untitled' : session.workspace ? 'none' : 'ungrouped'
}

it('finds nothing in a root that DSH wrote', () => {
  expect(cliJson(['doctor', '--deep', '--root', copyTo(scratch()('root'))])).toMatchObject({
    status: 0,
    findings: [],
    sessions: 12,
  })
})

it.each(ROOT_FAULTS)('$name: DSH shows "$symptom" until doctor repairs it', async (fault) => {
  const at = scratch()
  const [root, id] = [copyTo(at('root')), idOf('plain')]
  const archive = await exportAll(root)
  await breakRoot(fault, { root, id })
  const broken = tree(root)
  expect(await symptomOf(root, id)).toBe(fault.symptom)

  expect(cliJson(['doctor', '--deep', '--fix', '--root', root])).toMatchObject({
    status: 0,
    repaired: expect.arrayContaining([expect.objectContaining({ code: fault.code })]),
  })
  if (fault.losesSession) expect(cli(['restore', archive, id, '--root', root]).status).toBe(0)
  const sessions = await sessionsInDsh(copy(root, at('seen')))
  expect([Object.keys(sessions).length, sessions[id]]).toMatchObject([
    12,
    { title: TITLE, workspace: expect.any(String) },
  ])
  for (const each of [root, at('seen')]) expect(cliJson(['doctor', '--deep', '--root', each]).findings).toEqual([])

  for (let changes = fault.losesSession ? 2 : 1; changes > 0; changes--)
    expect(cli(['undo', '--root', root]).status).toBe(0)
  expect(tree(root)).toEqual(broken)
})

it('repairs several faults in one run, and undoes that after DSH has run', async () => {
  const root = copyTo(scratch()('root'))
  const faults = faultsNamed(
    'a log recompressed as one frame',
    'a conflicted copy',
    'a re-slugged folder',
    'zero padding',
    'a path in two records',
    'a cache cut short',
  )
  for (const [at, fault] of faults.entries())
    await breakRoot(fault, { root, id: idOf(['plain', 'fork', 'image', 'parent'][at % 4]) })
  const broken = tree(root)
  expect(cliJson(['doctor', '--deep', '--fix', '--root', root])).toMatchObject({
    status: 0,
    findings: [],
    repaired: { length: 6 },
  })
  expect(
    Object.values(await sessionsInDsh(root)).filter(({ title, workspace, origin }) => title && (workspace || origin)),
  ).toHaveLength(12)
  expect([cli(['undo', '--root', root]).status, tree(root)]).toEqual([0, broken])
})

it('sends damage that only a copy can mend to restore, which mends it', async () => {
  const [root, id] = [copyTo(scratch()('root')), idOf('plain')]
  const archive = await exportAll(root)
  edit(logOf(root, id), (bytes) => flipped(bytes, 5000))
  expect(await symptomOf(root, id)).toBe('does not open')
  expect(cliJson(['doctor', '--deep', '--fix', '--root', root])).toMatchObject({
    status: 3,
    findings: [{ code: 'damaged-log', fix: expect.stringContaining(`restore SOURCE ${id}`) }],
  })
  expect([cli(['restore', archive, id, '--root', root]).status, await symptomOf(root, id)]).toEqual([0, 'none'])
})
