import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { runCommand } from '../../../src/server/cli/user.ts'
import { createAuthenticator } from '../support/authenticator.ts'
import { captureCommand } from '../support/command.ts'
import { ANN, createTestDirectory, createTestPortal, getOutcome, PASSWORD } from '../support/harness.ts'
import { createPortalEnv } from '../support/portal.ts'

const runUserCommand = ({ env }, ...args) => captureCommand(runCommand, args, env)

const submitPrintedLink = (browser, output) =>
  browser.post('api/links/password', { token: /#(\S+)/.exec(output)[1], password: PASSWORD })

test('add creates an admin with a link, and reset --factors removes their second factor', async () => {
  const portal = await createTestPortal()
  const browser = portal.browser()
  await submitPrintedLink(
    browser,
    await runUserCommand(portal, 'add', ANN.email, '--admin', '--group', 'it', '--group', 'eu'),
  )
  await browser.signIn()
  expect(await runUserCommand(portal, 'list')).toContain(`${ANN.email}\t\tann\tlocal\tadmin\tit,eu`)

  const { uri } = await (await browser.post('api/account/second-factor/start')).json()
  await browser.post('api/account/second-factor/confirm', { code: await createAuthenticator(uri).next() })
  await submitPrintedLink(browser, await runUserCommand(portal, 'reset', ANN.email))
  expect(await getOutcome(browser.signIn())).toBe('step')
  await submitPrintedLink(browser, await runUserCommand(portal, 'reset', ANN.email, '--factors'))
  expect(await getOutcome(browser.signIn())).toBe('signed-in')
})

test('edit, disable, enable and unlock change a user, and list --json shows the result', async () => {
  const portal = await createTestPortal()
  const { id } = await portal.addUser({ groups: ['it'] })
  await runUserCommand(
    portal,
    'edit',
    ANN.username,
    '--name',
    'Anne',
    '--add-group',
    'eu',
    '--remove-group',
    'IT',
  )
  expect(await runUserCommand(portal, 'disable', ANN.email)).toContain('is now disabled')
  expect(JSON.parse(await runUserCommand(portal, 'list', '--json', '--only', 'disabled'))).toMatchObject([
    { ...ANN, id, name: 'Anne', groups: ['eu'] },
  ])
  await runUserCommand(portal, 'enable', ANN.email)
  for (let count = 0; count < 10; count++) await portal.browser().signIn(ANN.email, 'wrong')
  expect(await runUserCommand(portal, 'unlock', ANN.email)).toContain('is now unlocked')
  expect(await getOutcome(portal.browser().signIn())).toBe('signed-in')
})

test('import names bad rows, writes nothing in a dry run, and saves the links', async () => {
  const portal = await createTestPortal({
    files: { 'good.csv': `name;email\nAnn;${ANN.email}`, 'bad.csv': 'name,email\nBo,bo' },
  })
  const [goodPath, badPath, linksPath] = ['good.csv', 'bad.csv', 'links.csv'].map((name) =>
    join(portal.baseDirectory, name),
  )
  await expect(runUserCommand(portal, 'import', badPath)).rejects.toThrow(
    'Row 2: The email is not a valid address: "bo"',
  )
  expect(await runUserCommand(portal, 'import', goodPath, '--dry-run')).toContain('Created: 1')
  expect(await runUserCommand(portal, 'import', goodPath, '--links', linksPath)).toContain('Created: 1')
  expect(readFileSync(linksPath, 'utf8')).toContain('new-password#')
  expect(JSON.parse(await runUserCommand(portal, 'import', goodPath, '--json'))).toMatchObject({
    unchangedCount: 1,
  })
})

test('creates no database in a directory that has none, and prints help there', async () => {
  const env = createPortalEnv(createTestDirectory({ 'foyer.yaml': '' }))
  await expect(runUserCommand({ env }, 'add', ANN.email)).rejects.toThrow('does not exist')
  expect(await runUserCommand({ env }, 'import', '--help')).toContain('Usage:')
  expect(existsSync(env.FOYER_DATA)).toBe(false)
})

test('invalid arguments are rejected with their cause', async () => {
  const portal = await createTestPortal()
  await portal.addUser({ source: 'directory' })
  for (const [args, message] of [
    [['constructor'], 'Usage:'],
    [['add'], 'Usage:'],
    [['add', 'bo@example.com', '--password', 'x'], "Unknown option '--password'"],
    [['add', ANN.email], 'already has'],
    [['reset', 'nobody'], 'There is no user "nobody"'],
    [['reset', ANN.email], 'reset there'],
  ])
    await expect(runUserCommand(portal, ...args)).rejects.toThrow(message)
})
