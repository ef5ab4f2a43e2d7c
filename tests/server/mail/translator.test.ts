import { expect, test, vi } from 'vitest'
import { createMailTranslator } from '../../../src/server/mail/translator.ts'

vi.mock('../../../src/locales/zh-Hans/portal/mail.json', () => ({ default: { greeting: '{name}，你好：' } }))

test('falls back to English for each key that a locale lacks', async () => {
  const { translate } = await createMailTranslator('zh-Hans')
  expect(translate('greeting', { name: '张三' })).toBe('张三，你好：')
  expect(translate('reset.subject', { brand: 'Acme' })).toBe('Reset your Acme password')
})
