import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { readConfig } from '../../config/read-config.ts'
import { createLdapChecks } from '../auth/ldap/checks.ts'
import { createSsoChecks } from '../auth/sso/service.ts'
import { readClientSecrets } from '../config/oidc.ts'
import { createConfigSchema } from '../config/schema.ts'
import { createServerContext, type ServerContext } from '../context.ts'
import { createMailChecks } from '../mail/smtp.ts'
import type { Check } from '../runtime/check.ts'
import { describeError } from '../runtime/errors.ts'
import { redactUrlPasswords } from '../runtime/log.ts'
import { hasUsers, selectActiveAdmins } from '../users/repository.ts'

interface CheckResult {
  name: string
  /** The cause, if the check failed. */
  failure?: string
}

/** `foyer check`: prints one line per check, and exits with 1 if any fails. */
export async function runCommand(args: string[]) {
  parseArgs({ args, options: {} })
  for await (const { name, failure } of runChecks(process.env)) {
    console.log(failure ? `FAIL  ${name}\n${failure.replace(/^/gm, '      ')}` : `ok    ${name}`)
    if (failure) process.exitCode = 1
  }
}

/** Checks the config and the database, which every other check needs, and then the rest concurrently. */
export async function* runChecks(env: NodeJS.ProcessEnv): AsyncGenerator<CheckResult> {
  const configPath = resolve(env.FOYER_CONFIG || 'foyer.yaml')
  const configResult = await runCheck({
    name: existsSync(configPath) ? `Config ${configPath}` : `Config (there is no ${configPath})`,
    run: async () => readClientSecrets(readConfig(createConfigSchema, env).config.apps, env),
  })
  yield configResult
  if (configResult.failure) return

  let context: ServerContext
  try {
    context = await createServerContext(env)
  } catch (error) {
    return yield { name: 'Database and secret', failure: describeFailure(error) }
  }
  const { database, dataDirectory } = context
  try {
    const checks = [
      {
        name: database.type === 'sqlite' ? `Database in ${dataDirectory}` : 'Database at DATABASE_URL',
        run: database.checkReady,
      },
      createAdminCheck(context),
      ...createLdapChecks(context),
      ...createMailChecks(context),
      ...createSsoChecks(context),
    ]
    yield* checks.map(runCheck)
  } finally {
    await database.close()
  }
}

const describeFailure = (error: unknown) => redactUrlPasswords(describeError(error))

async function runCheck(check: Check): Promise<CheckResult> {
  try {
    await check.run()
    return { name: check.name }
  } catch (error) {
    return { name: check.name, failure: describeFailure(error) }
  }
}

const createAdminCheck = ({ db }: ServerContext): Check => ({
  name: 'Admin access',
  async run() {
    // With no user at all, the server prints a setup link.
    if ((await hasUsers(db)) && !(await selectActiveAdmins(db).limit(1).executeTakeFirst()))
      throw new Error('No admin can sign in. Run "foyer user add EMAIL --admin", and open its link.')
  },
})
