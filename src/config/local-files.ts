import { createHash } from 'node:crypto'
import { readFileSync, statSync } from 'node:fs'
import { extname, resolve } from 'node:path'
import * as v from 'valibot'
import { createStringSchema } from '../shared/schema-parts.ts'
import { ConfigError } from './config-error.ts'

export const IMAGE_EXTENSIONS = ['.svg', '.png', '.jpg', '.jpeg', '.webp', '.avif', '.gif']
export const VIDEO_EXTENSIONS = ['.mp4', '.webm']

const MAX_FILE_BYTES = 200 * 2 ** 20
const REMOTE_URL_PATTERN = /^([a-z][a-z0-9+.-]+:|\/\/)/i

/** Registry of the files that the config references. Validating the config fills it. */
export class LocalFiles {
  /** Maps each file's URL, relative to the page's `<base>`, to its absolute path. */
  readonly paths = new Map<string, string>()

  /** The directory of the config file, against which relative paths resolve. */
  readonly baseDirectory: string

  constructor(baseDirectory: string) {
    this.baseDirectory = baseDirectory
  }

  /** A schema that takes a path with one of `extensions`, registers the file, and outputs its content-hashed URL. */
  schema(extensions: string[]) {
    return this.#createPathSchema(extensions, MAX_FILE_BYTES, (path) => {
      const contentHash = createHash('sha256').update(readFileSync(path)).digest('hex').slice(0, 16)
      const url = `files/${contentHash}${extname(path).toLowerCase()}`
      this.paths.set(url, path)
      return url
    })
  }

  /** A schema that takes a path with one of `extensions`, and outputs the file's UTF-8 text of at most `maxBytes`. */
  createTextSchema(extensions: string[], maxBytes: number) {
    return this.#createPathSchema(extensions, maxBytes, readUtf8File)
  }

  #createPathSchema(extensions: string[], maxBytes: number, transformPath: (path: string) => string) {
    return v.pipe(
      createStringSchema(1000),
      v.rawTransform(({ dataset: { value }, addIssue, NEVER }) => {
        try {
          return value && transformPath(this.#resolveFile(value, extensions, maxBytes))
        } catch (error) {
          addIssue({ message: (error as Error).message })
          return NEVER
        }
      }),
    )
  }

  #resolveFile(relativePath: string, extensions: string[], maxBytes: number): string {
    if (REMOTE_URL_PATTERN.test(relativePath))
      throw new Error(
        'must be a local file, because the sign-in page makes no request to another site. Save it beside the config file.',
      )
    const path = resolve(this.baseDirectory, relativePath)
    if (!extensions.includes(extname(path).toLowerCase()))
      throw new Error(`must end in one of the file extensions ${extensions.join(' ')}`)
    const stats = statSync(path, { throwIfNoEntry: false })
    if (!stats?.isFile()) throw new Error(`there is no file at ${path}`)
    if (stats.size > maxBytes)
      throw new Error(`${path} is larger than ${maxBytes.toLocaleString('en')} bytes`)
    return path
  }
}

/**
 * Reads a text file, without its byte order mark.
 * @throws {ConfigError} If the file is not valid UTF-8.
 */
export function readUtf8File(path: string): string {
  const bytes = readFileSync(path)
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes)
  } catch {
    throw new ConfigError(`${path}: is not UTF-8 text. Save it again with the encoding UTF-8.`)
  }
}
