import { expect, test } from 'vitest'
import { runCommand } from '../../../src/server/cli/reset-secret.ts'
import { createAuthenticator } from '../support/authenticator.ts'
import { captureCommand } from '../support/command.ts'
import { ANN, createTestPortal, getOutcome } from '../support/harness.ts'

test('adopts a new secret only with --yes, and removes the second factors that it cannot decrypt', async () => {
  const portal = await createTestPortal()
  await portal.addUser()
  const browser = portal.browser()
  await browser.signIn()
  const { uri } = await (await browser.post('api/account/second-factor/start')).json()
  await browser.post('api/account/second-factor/confirm', { code: await createAuthenticator(uri).next() })

  const FOYER_SECRET = 'x'.repeat(32)
  const newEnv = { ...portal.env, FOYER_SECRET }
  expect(await captureCommand(runCommand, ['--yes'], portal.env)).toContain('nothing was changed')
  await expect(captureCommand(runCommand, [], newEnv)).rejects.toThrow(/of 1 user.*--yes/)
  expect(await getOutcome(portal.browser().signIn())).toBe('step')

  expect(await captureCommand(runCommand, ['--yes'], newEnv)).toContain(ANN.email)
  expect(await browser.user()).toBeNull()
  const { baseDirectory } = portal
  const restarted = await createTestPortal({ baseDirectory, env: { FOYER_SECRET } })
  expect(await getOutcome(restarted.browser().signIn())).toBe('signed-in')
  await expect(createTestPortal({ baseDirectory })).rejects.toThrow('is not the secret')
})
