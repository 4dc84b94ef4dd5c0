import fs from 'node:fs'
import { expect, it, onTestFinished, vi } from 'vitest'
import { removeFile, removeTree } from '../../src/system/write.js'
import { folder, scratch } from '../support/files.js'
import { needs } from '../support/platform.js'

function failing(code: string) {
  return () => {
    throw Object.assign(new Error(code), { code })
  }
}

function spyOnUnlink() {
  const spy = vi.spyOn(fs, 'unlinkSync')
  onTestFinished(() => spy.mockRestore())
  return spy
}

it('removes a tree with Chinese names and read-only files, and accepts one that is gone', () => {
  const at = scratch()
  folder(at('备份', '快照'))
  fs.writeFileSync(at('备份', '快照', '一'), '', { mode: 0o400 })
  removeTree(at('备份'))
  removeTree(at('备份'))
  expect(fs.readdirSync(at())).toEqual([])
})

it('removes a link, and not what it leads to', (test) => {
  needs(test, 'links')
  const at = scratch()
  folder(at('kept', 'inner'))
  folder(at('tree'))
  fs.symlinkSync(at('kept'), at('tree', 'link'), 'junction')
  removeTree(at('tree'))
  expect([fs.readdirSync(at()), fs.readdirSync(at('kept'))]).toEqual([['kept'], ['inner']])
})

it('waits for a file that is held on Windows', () => {
  const path = scratch()('held')
  fs.writeFileSync(path, '')
  spyOnUnlink().mockImplementationOnce(failing('EBUSY')).mockImplementationOnce(failing('EPERM'))
  removeFile(path, 'win32')
  expect(fs.existsSync(path)).toBe(false)
})

it('fails when the file stays', () => {
  const path = scratch()('stuck')
  spyOnUnlink().mockImplementation(failing('EBUSY'))
  expect(() => removeFile(path, 'win32')).toThrow('EBUSY')
})
