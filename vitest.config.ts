import vue from '@vitejs/plugin-vue'
import { playwright } from '@vitest/browser-playwright'
import { defineConfig } from 'vitest/config'
import { getLaunchOptions } from './scripts/chromium.ts'
import { createMessagesPlugin } from './src/config/vite/messages.ts'

const BROWSER_TESTS = ['tests/{app,backdrop}/**/*.test.ts']

export default defineConfig({
  test: {
    silent: 'passed-only',
    projects: [
      {
        test: {
          name: 'node',
          include: ['tests/**/*.test.ts'],
          exclude: [...BROWSER_TESTS, 'tests/integration/**'],
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      {
        test: {
          name: 'integration',
          include: ['tests/integration/**/*.test.ts'],
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      {
        test: {
          name: 'postgres',
          include: ['tests/server/**/*.test.ts'],
          globalSetup: 'tests/server/support/postgres.ts',
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      {
        plugins: [vue(), createMessagesPlugin({ includePortal: true })],
        resolve: { alias: { '@': '/src' } },
        optimizeDeps: {
          include: [
            'three',
            'vue',
            'pinia',
            'vue-router',
            'petite-vue-i18n',
            'uqr',
            'fastest-levenshtein',
            '@vueuse/core',
            '@vue/test-utils',
            'valibot',
            'fast-check',
            'figlet',
            'yaml',
          ],
        },
        test: {
          name: 'browser',
          include: BROWSER_TESTS,
          setupFiles: 'tests/support/page-config.ts',
          testTimeout: 120_000,
          browser: {
            enabled: true,
            headless: true,
            screenshotFailures: false,
            provider: playwright({ launchOptions: getLaunchOptions() }),
            instances: [{ browser: 'chromium' }],
          },
        },
      },
    ],
  },
})
