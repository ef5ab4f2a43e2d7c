import { afterEach, expect, test, vi } from 'vitest'
import { getLocaleName, loadMessages, locale, requestedLocale, t, te } from '@/app/i18n/index.ts'

afterEach(async () => {
  vi.restoreAllMocks()
  requestedLocale.value = 'en'
  await loadMessages()
  localStorage.removeItem('foyer.language')
})

test('a namespace loads on request, is retried after a failure, and follows a change of locale', async () => {
  expect(te('steps.back')).toBe(false)
  vi.spyOn(window, 'fetch').mockResolvedValue(new Response('', { status: 502 }))
  await expect(loadMessages('steps')).rejects.toThrow('HTTP 502')
  vi.restoreAllMocks()
  await loadMessages('steps')
  expect(t('steps.back')).toBe('Back')

  requestedLocale.value = 'zh-Hans'
  expect(locale.value).toBe('en')
  await loadMessages()
  expect([locale.value, t('steps.back'), t('pages.signIn')]).toEqual(['zh-Hans', '返回', '登录'])
})

test('the last of two quick choices applies', async () => {
  requestedLocale.value = 'zh-Hans'
  requestedLocale.value = 'en'
  await loadMessages('steps')
  expect(locale.value).toBe('en')
})

test('a locale is named in its own language', () => {
  expect(['en', 'zh-Hans'].map(getLocaleName)).toEqual(['English', '简体中文'])
})
