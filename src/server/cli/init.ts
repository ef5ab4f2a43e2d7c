import { readFileSync, writeFileSync } from 'node:fs'
import { dirname, relative } from 'node:path'
import { parseArgs } from 'node:util'
import { ConfigError } from '../../config/config-error.ts'
import { resolvePackagePath } from '../package-path.ts'
import { getErrorCode } from '../runtime/errors.ts'

/** `foyer init`: writes a starter config that references the installed JSON Schema. It never overwrites a file. */
export async function runCommand(args: string[]) {
  parseArgs({ args, options: {} })
  const configPath = process.env.FOYER_CONFIG || 'foyer.yaml'
  const schemaPath = relative(dirname(configPath), resolvePackagePath('foyer.schema.json'))
  const template = readFileSync(resolvePackagePath('foyer.yaml'), 'utf8')
  const content = template.replace('./foyer.schema.json', () => schemaPath)
  try {
    writeFileSync(configPath, content, { flag: 'wx' })
  } catch (error) {
    if (getErrorCode(error) !== 'EEXIST') throw error
    throw new ConfigError(`${configPath} exists already, and was not modified.`)
  }
  console.log(`Wrote ${configPath}. Edit it, then start Foyer.`)
}
