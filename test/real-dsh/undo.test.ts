import fs from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { move, undo } from '../../src/index.js'
import { folder, scratch } from '../support/files.js'
import { DSH_01, DSHS } from '../support/real-dsh.js'
import { logOf, logsOf } from '../support/roots.js'

const { copyTo, idOf, projects } = DSH_01.recorded()

describe.each(DSHS)('undo, after DSH $version has run on logs of 0.1', ({ dsh, pwdOf, logVersion }) => {
  it.each(['whole', 'torn'])('passes over opening a %s log, and refuses to discard a turn', async (state) => {
    const at = scratch()
    const [root, id] = [copyTo(at('root')), idOf('plain')]
    if (state === 'torn') fs.truncateSync(logOf(root, id), fs.statSync(logOf(root, id)).size - 2)
    await move({ root, from: join(projects(), 'my project'), to: folder(at('renamed')) })
    const moved = fs.readFileSync(logOf(root, id))

    expect((await dsh('open', root, id)).error).toBeUndefined()
    expect(logsOf(root, id)).toHaveLength(logVersion === 0 ? 1 : 2)
    expect(fs.readFileSync(logOf(root, id)).equals(moved)).toBe(false)
    expect((await undo({ root, dryRun: true })).sessions).toContain(id)

    await pwdOf(root, id)
    await expect(undo({ root })).rejects.toMatchObject({ code: 'work-since', message: expect.stringContaining(id) })
  })
})
