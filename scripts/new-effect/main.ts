// `npm run new-effect ID` adds a small working effect, and regenerates the schema, the docs and its posters.
import { execSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { createEffectFiles } from './scaffold.ts'

const [effectId] = process.argv.slice(2)
const effectDirectory = `src/backdrop/effects/${effectId}`

function exitWithError(message: string): never {
  console.error(message)
  process.exit(1)
}

for (const [path, source] of await createEffectFiles(effectId).catch((error) =>
  exitWithError(error.message),
)) {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, source)
}

const generateCommand = `npm run schema && npm run docs && npm run stills -- ${effectId}`
try {
  execSync(generateCommand, { stdio: 'inherit' })
} catch {
  exitWithError(
    `The effect is in ${effectDirectory}, but generating its other files failed. Run: ${generateCommand}`,
  )
}
console.log(`\nThe effect is in ${effectDirectory}. See it at /studio, or at /login?effect=${effectId}`)
