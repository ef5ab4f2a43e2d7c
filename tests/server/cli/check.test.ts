import { expect, onTestFinished, test } from 'vitest'
import { runChecks } from '../../../src/server/cli/check.ts'
import { createTestDirectory, createTestPortal } from '../support/harness.ts'
import { startSmtp } from '../support/smtp.ts'

async function listFailures(env) {
  const results = await Array.fromAsync(runChecks(env))
  return results.filter(({ failure }) => failure).map(({ name, failure }) => `${name}: ${failure}`)
}

const expectOneFailure = async (env, pattern) =>
  expect(await listFailures(env)).toEqual([expect.stringMatching(pattern)])

test('reports an invalid config, a short or changed secret, a wrong mail password and a missing admin', async () => {
  const smtp = await startSmtp({
    allowInsecureAuth: true,
    onAuth: ({ password }, session, callback) =>
      password === 'right' ? callback(null, { user: 1 }) : callback(new Error('No entry')),
  })
  onTestFinished(smtp.stop)
  const { env, addUser } = await createTestPortal({ config: smtp.getConfig('security: none, user: foyer') })
  const validEnv = { ...env, FOYER_MAIL_PASSWORD: 'right' }
  expect(await listFailures(validEnv)).toEqual([])

  const FOYER_CONFIG = `${createTestDirectory({ 'a.yaml': 'mail: { host: "smtp://a", from: a@b.test }' })}/a.yaml`
  await expectOneFailure({ ...validEnv, FOYER_CONFIG }, /^Config.*mail.host.*no scheme/)
  await expectOneFailure({ ...validEnv, FOYER_SECRET: 'short' }, /^Database.*FOYER_SECRET/)
  await expectOneFailure(
    { ...validEnv, FOYER_SECRET: 'x'.repeat(32) },
    /^Database.*not the secret.*reset-secret/,
  )
  await expectOneFailure(env, /^Mail.*FOYER_MAIL_PASSWORD/)
  await expectOneFailure({ ...env, FOYER_MAIL_PASSWORD: 'wrong' }, /^Mail.*No entry/)
  await addUser()
  await expectOneFailure(validEnv, /No admin can sign in/)
})
