import { defineConfig } from '@playwright/test'
import { getLaunchOptions } from './scripts/chromium.ts'

export default defineConfig({
  projects: [
    { name: 'e2e', testDir: 'tests/e2e' },
    { name: 'integration', testDir: 'tests/integration' },
  ],
  testMatch: '*.spec.ts',
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  use: { launchOptions: getLaunchOptions(), locale: 'en-GB' },
})
