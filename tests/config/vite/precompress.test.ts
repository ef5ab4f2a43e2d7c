import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { brotliDecompressSync, gunzipSync } from 'node:zlib'
import { build } from 'vite'
import { expect, onTestFinished, test } from 'vitest'
import { createPrecompressPlugin } from '../../../src/config/vite/precompress.ts'

test('writes .br and .gz files for page and worker scripts', async () => {
  const root = mkdtempSync(join(tmpdir(), 'foyer-'))
  onTestFinished(() => rmSync(root, { recursive: true }))
  writeFileSync(join(root, 'index.html'), '<script type="module" src="./main.js"></script>')
  writeFileSync(join(root, 'main.js'), 'new Worker(new URL("./worker.js", import.meta.url))')
  writeFileSync(join(root, 'worker.js'), 'postMessage(1)')
  await build({ root, configFile: false, logLevel: 'silent', plugins: [createPrecompressPlugin()] })

  const readAsset = (name) => readFileSync(join(root, 'dist/assets', name))
  const scripts = readdirSync(join(root, 'dist/assets')).filter((name) => name.endsWith('.js'))
  expect(scripts).toHaveLength(2)
  for (const name of scripts) {
    expect(brotliDecompressSync(readAsset(`${name}.br`))).toEqual(readAsset(name))
    expect(gunzipSync(readAsset(`${name}.gz`))).toEqual(readAsset(name))
  }
})
