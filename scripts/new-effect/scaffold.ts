import { existsSync, readFileSync } from 'node:fs'
import { format, resolveConfig } from 'prettier'

const INDEX_PATH = 'src/backdrop/effects/index.ts'
const TEMPLATE_NAMES = ['definition.ts', 'scene.ts', 'picture.frag.glsl']
const MAX_ID_LENGTH = 40

const formatSource = async (filepath: string, source: string) =>
  filepath.endsWith('.ts') ? format(source, { ...(await resolveConfig(filepath)), filepath }) : source

/** Returns the source of `INDEX_PATH` with the effect `effectId` added. */
function addToIndex(effectId: string): string {
  // The suffix prevents a collision with a keyword.
  const identifier = `${effectId.replace(/-(.)/g, (_, letter) => letter.toUpperCase())}Effect`
  const pattern = /^(.*definition\.ts'\r?\n)(.*?const definitions = \{.*?),?\s*(\}.*)$/s
  const [, imports, entries, remainder] = pattern.exec(readFileSync(INDEX_PATH, 'utf8')) ?? []
  if (!remainder) throw new Error(`${INDEX_PATH} has no "const definitions = { … }" to add the effect to.`)
  return `${imports}import ${identifier} from './${effectId}/definition.ts'\n${entries}, '${effectId}': ${identifier} ${remainder}`
}

/**
 * Returns the content of each file that adds the effect `effectId`, by path. It writes nothing.
 * @throws Error if `effectId` is invalid or already exists.
 */
export async function createEffectFiles(effectId = ''): Promise<Map<string, string>> {
  if (!/^[a-z][a-z0-9]*(-[a-z0-9]+)*$/.test(effectId) || effectId.length > MAX_ID_LENGTH)
    throw new Error(
      `An effect id has up to ${MAX_ID_LENGTH} lowercase letters, digits and hyphens: npm run new-effect aurora`,
    )
  const effectDirectory = `src/backdrop/effects/${effectId}`
  if (existsSync(effectDirectory)) throw new Error(`${effectDirectory} exists already. Choose another id.`)

  const label = effectId.replace(/^./, (letter) => letter.toUpperCase()).replaceAll('-', ' ')
  const files = new Map([[INDEX_PATH, addToIndex(effectId)]])
  for (const name of TEMPLATE_NAMES) {
    const template = readFileSync(new URL(`${name}.template`, import.meta.url), 'utf8')
    files.set(`${effectDirectory}/${name}`, template.replaceAll('%LABEL%', label))
  }
  for (const [path, source] of files) files.set(path, await formatSource(path, source))
  return files
}
