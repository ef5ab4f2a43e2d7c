import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { inject, onTestFinished } from 'vitest'
import { createApp } from '../../../src/server/app.ts'
import { hashPassword } from '../../../src/server/auth/password/hash.ts'
import { storePassword } from '../../../src/server/auth/password/repository.ts'
import { createServerContext } from '../../../src/server/context.ts'
import { findSession } from '../../../src/server/sessions/sessions.ts'
import { loadBuiltFrontend } from '../../../src/server/site/frontend.ts'
import { validateIdentity } from '../../../src/server/users/identity.ts'
import { insertUser } from '../../../src/server/users/repository.ts'
import { ANN, createTestClient, PASSWORD } from './client.ts'
import { createTempDirectory, createPortalEnv } from './portal.ts'
import { createDatabase } from './postgres.ts'

export { ANN, createTestClient, getOutcome, PASSWORD, readJson } from './client.ts'

const INDEX_HTML = readFileSync(new URL('../../../index.html', import.meta.url))
const passwordHash = await hashPassword(PASSWORD)

process.env.FOYER_LOG = 'warn'

/** Provided by the Vitest project `postgres`, which runs the server tests against PostgreSQL. */
const postgres = inject('postgres')
const databases = new Map()

/** Returns the environment variables that select the database of the portal in `baseDirectory`; none for SQLite. */
export async function getDatabaseEnv(baseDirectory) {
  if (!postgres) return {}
  if (!databases.has(baseDirectory)) databases.set(baseDirectory, createDatabase(postgres))
  return databases.get(baseDirectory)
}

/** Creates a temporary directory with `files`, which is deleted after the test. */
export function createTestDirectory(files) {
  const baseDirectory = createTempDirectory(files)
  onTestFinished(() => rmSync(baseDirectory, { recursive: true, force: true }))
  return baseDirectory
}

/**
 * Creates an in-process server with its own database, which is closed after the test. `files` under `app/` replace
 * the built frontend. Pass another portal's `baseDirectory` to get a second instance of it.
 */
export async function createTestPortal({ config = '', files, env, baseDirectory } = {}) {
  baseDirectory ??= createTestDirectory({ 'app/index.html': INDEX_HTML, 'foyer.yaml': config, ...files })
  const portal = await createServerContext({
    ...createPortalEnv(baseDirectory),
    ...(await getDatabaseEnv(baseDirectory)),
    ...env,
  })
  onTestFinished(() => portal.database.close())
  const app = createApp(portal, loadBuiltFrontend(join(baseDirectory, 'app')))

  /** Inserts a user, by default `ANN` with `PASSWORD`. `password: null` stores no password. */
  async function addUser({ password = PASSWORD, ...fields } = {}) {
    const user = await insertUser(portal.db, { ...fields, ...validateIdentity({ ...ANN, ...fields }) })
    if (password)
      await storePassword(
        portal.db,
        user.id,
        password === PASSWORD ? passwordHash : await hashPassword(password),
      )
    return user
  }

  return {
    ...portal,
    baseDirectory,
    app,
    addUser,
    findSession: (cookieHeader) => findSession(portal, cookieHeader),
    browser: (options) => createTestClient(app, { url: portal.url, ...options }),
  }
}
