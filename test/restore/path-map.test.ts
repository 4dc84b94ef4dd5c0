import { posix, win32 } from 'node:path'
import { expect, it } from 'vitest'
import { MappingIndex, mapPath, parseMapping } from '../../src/jobs/restore/path-map.js'

it.each([
  ['D:\\demo=/srv', 'D:\\demo\\proj', posix, '/srv/proj'],
  ['d:/DEMO/=/srv/', 'D:\\demo\\Proj\\项目', posix, '/srv/Proj/项目'],
  ['D:\\demo=/srv', 'D:\\demolition', posix, undefined],
  ['D:=/mnt/d', 'D:\\demo', posix, '/mnt/d/demo'],
  ['D:\\demo=/srv', '\\\\?\\D:\\demo\\long', posix, '/srv/long'],
  ['\\\\nas\\share=/mnt', '\\\\NAS\\Share\\x', posix, '/mnt/x'],
  ['/home/you=C:\\Users\\you', '/home/you/my project', win32, 'C:\\Users\\you\\my project'],
  ['/home/you=C:/Users/you', '/home/you', win32, 'C:\\Users\\you'],
  ['/home/you=E:\\', '/home/You/x', win32, undefined],
  ['/home/you=E:\\', '/home/you/..\\..\\x', win32, undefined],
  ['/a=/b', '/a/../../etc', posix, undefined],
  ['/cafe\u0301=/b', '/caf\u00e9/x', posix, '/b/x'],
  ['/x=1/a=/y=2', '/x=1/a/b', posix, '/y=2/b'],
])('%s maps %s', (mapping, path, host, expected) => expect(mapPath([parseMapping(mapping)], path, host)).toBe(expected))

it('takes the longest prefix, in either order', () => {
  const mappings = ['/a=/one', '/a/b=/two'].map(parseMapping)
  for (const order of [mappings, mappings.toReversed()]) expect(mapPath(order, '/a/b/c', posix)).toBe('/two/c')
})

it.each(['/a', '=/b', '/a='])('refuses %s', (text) => expect(() => parseMapping(text)).toThrow(/OLD=NEW/))

it('finds through an index what it finds by trying every mapping', () => {
  const folders = [
    '/',
    '/a',
    '/A/b',
    '/a/./b/',
    '/a/b\\c',
    '/é',
    'D:',
    'd:/Work',
    '\\\\?\\D:\\work\\x',
    '\\\\host\\share\\a',
  ]
  const mappings = folders.map((from, at) => ({ from, to: `/to/${at}` }))
  const index = new MappingIndex()
  for (const mapping of mappings) index.add(mapping)
  const paths = [...folders, ...folders.map((folder) => `${folder}/sub`), '/e\u0301/x', 'D:\\WORK\\X\\y', '/a/x/../b/c']
  expect(paths.map((path) => mapPath(index.near(path), path))).toEqual(paths.map((path) => mapPath(mappings, path)))
  expect(index.near('/other').map(({ from }) => from)).toEqual(['/'])
})
