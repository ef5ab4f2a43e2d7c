import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { readConfig } from '../../../src/config/read-config.ts'
import { createConfigSchema } from '../../../src/server/config/schema.ts'
import { createPortalEnv } from '../support/portal.ts'
import { createTestDirectory } from '../support/harness.ts'

const runFoyer = (args, env) =>
  promisify(execFile)(process.execPath, ['src/server/main.ts', ...args], { env })

test('an unknown command fails with the usage', async () => {
  await expect(runFoyer(['constructor'])).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^Unknown command "constructor".\n\nUsage: foyer.* serve /s),
  })
})

test.concurrent.for(['serve', 'init', 'check', 'backup', 'move-to-postgres', 'reset-secret'])(
  '%s --help prints its usage, whatever the environment',
  async (name, { expect }) => {
    const { stdout } = await runFoyer([name, '--help'], { FOYER_SECRET_FILE: 'missing' })
    expect(stdout).toMatch(new RegExp(`^Usage: foyer ${name}\\b.*FOYER_CONFIG`, 's'))
  },
)

test('help COMMAND prints the usage of that command', async () => {
  expect((await runFoyer(['help', 'backup'])).stdout).toMatch(/^Usage: foyer backup DIRECTORY/)
})

test('an unknown option fails with no stack trace', async () => {
  await expect(runFoyer(['init', '--prot'])).rejects.toMatchObject({
    code: 1,
    stderr: "Unknown option '--prot'\n",
  })
})

test('an invalid HTTPS_PROXY is reported without its password', async () => {
  const { stderr } = await runFoyer(['check'], { HTTPS_PROXY: 'http://ann:hunter2@[' }).catch(
    (error) => error,
  )
  expect(stderr).toMatch(/^HTTPS_PROXY must be a URL/)
  expect(stderr).not.toContain('hunter2')
})

test('init writes a valid config, and never overwrites one', async () => {
  const env = createPortalEnv(createTestDirectory())
  await runFoyer(['init'], env)
  expect(readConfig(createConfigSchema, env).config.brand.name).toBe('Foyer')

  const baseDirectory = createTestDirectory({ 'foyer.yaml': 'studio: false' })
  await expect(runFoyer(['init'], createPortalEnv(baseDirectory))).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringContaining('exists already'),
  })
  expect(readFileSync(join(baseDirectory, 'foyer.yaml'), 'utf8')).toBe('studio: false')
})
