import { exec } from 'node:child_process'
import { existsSync, mkdirSync, rmSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'

const CACHE_DIRECTORY = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'foyer')

/** Builds the released `commit` from this repository's history, once per machine. Returns the path of its server. */
export async function buildRelease(commit) {
  const directory = join(CACHE_DIRECTORY, `release-${commit}`)
  const mainPath = join(directory, 'dist/server/main.js')
  if (existsSync(mainPath)) return mainPath

  rmSync(directory, { recursive: true, force: true })
  mkdirSync(directory, { recursive: true })
  await promisify(exec)(`git archive ${commit} | tar -x -C "$RELEASE_DIRECTORY"`, {
    env: { ...process.env, RELEASE_DIRECTORY: directory },
  })
  await promisify(exec)('npm ci --include=dev --ignore-scripts --prefer-offline && npm run build', {
    cwd: directory,
    env: { ...process.env, NODE_ENV: undefined },
  })
  return mainPath
}
