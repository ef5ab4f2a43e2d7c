import { t } from '@/app/i18n/index.ts'

// The first match wins: Edge's user agent contains "Chrome", Chrome's "Safari", and Android's "Linux".
const BROWSER_PATTERNS = {
  WeChat: /MicroMessenger/,
  Edge: /Edg/,
  Opera: /OPR/,
  Firefox: /Firefox|FxiOS/,
  Chrome: /Chrome|CriOS/,
  Safari: /Safari/,
}
const SYSTEM_PATTERNS = {
  iPhone: /iPhone/,
  iPad: /iPad/,
  Android: /Android/,
  Windows: /Windows/,
  macOS: /Macintosh/,
  ChromeOS: /CrOS/,
  Linux: /Linux/,
}

/** Returns a localized device name, such as "Safari on iPhone", and the form factor of `userAgent`. */
export function parseUserAgent(userAgent: string) {
  const [browser, system] = [BROWSER_PATTERNS, SYSTEM_PATTERNS].map(
    (patterns) => Object.entries(patterns).find(([, pattern]) => pattern.test(userAgent))?.[0],
  )
  const deviceName =
    browser && system
      ? t('account.sessions.device', { browser, system })
      : (browser ?? system ?? t('account.sessions.unknownDevice'))
  return { deviceName, isMobile: /Mobi/.test(userAgent) }
}
