import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { brotliCompress, gzip } from 'node:zlib'
import type { Plugin } from 'vite'

/** Excludes index.html, which is rendered and compressed when it is served. */
const COMPRESSIBLE_FILE_PATTERN = /\.(js|css|svg|json|txt)$/

async function compressFile(path: string) {
  const content = await readFile(path)
  await writeFile(`${path}.br`, await promisify(brotliCompress)(content))
  await writeFile(`${path}.gz`, await promisify(gzip)(content, { level: 9 }))
}

/** A Vite plugin that writes `.br` and `.gz` files beside each built text file, so that no request waits for compression. */
export const createPrecompressPlugin = (): Plugin => ({
  name: 'foyer:precompress',
  apply: 'build',
  async writeBundle({ dir = '' }, bundle) {
    const fileNames = Object.keys(bundle).filter((name) => COMPRESSIBLE_FILE_PATTERN.test(name))
    await Promise.all(fileNames.map((name) => compressFile(join(dir, name))))
  },
})
