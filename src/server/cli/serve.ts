import { parseArgs } from 'node:util'
import { resolvePackagePath } from '../package-path.ts'
import { loadBuiltFrontend } from '../site/frontend.ts'
import { startServer } from '../start.ts'

/** `foyer serve`: serves the built app. */
export async function runCommand(args: string[]) {
  parseArgs({ args, options: {} })
  await startServer(() =>
    loadBuiltFrontend(resolvePackagePath('dist/app'), resolvePackagePath('dist/server/routes.json')),
  )
}
