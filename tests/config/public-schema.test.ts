import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as v from 'valibot'
import { afterAll, expect, test } from 'vitest'
import { LocalFiles } from '../../src/config/local-files.ts'
import { createBackdropFileSchema } from '../../src/config/public-schema.ts'

const directory = mkdtempSync(join(tmpdir(), 'foyer-shader-'))
writeFileSync(join(directory, 'nebula.glsl'), '\uFEFF// 星\nvoid mainImage() {}')
writeFileSync(join(directory, 'large.glsl'), ' '.repeat(100_000))
afterAll(() => rmSync(directory, { recursive: true }))

const parseSource = (source) =>
  v.parse(createBackdropFileSchema(new LocalFiles(directory)), { effect: 'shader', settings: { source } })
    .settings.source

test('reads a shader setting from its file, without a byte order mark', () => {
  expect(parseSource('./nebula.glsl')).toBe('// 星\nvoid mainImage() {}')
})

test.each([
  ['./missing.glsl', 'missing.glsl'],
  ['./large.glsl', 'is larger than 65536 bytes'],
  ['https://example.com/a.glsl', 'local file'],
  ['void mainImage() {}', '.glsl'],
  ['', 'must name a file'],
])('rejects the shader source %j', (source, message) => {
  expect(() => parseSource(source)).toThrow(message)
})
