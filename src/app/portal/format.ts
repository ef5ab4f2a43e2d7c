import { locale } from '@/app/i18n/index.ts'

/** Formats an ISO 8601 `timestamp` as a date in the current locale and time zone. */
export const formatDate = (timestamp: string) =>
  new Date(timestamp).toLocaleDateString(locale.value, { dateStyle: 'medium' })

/** Formats an ISO 8601 `timestamp` as a date and time. `timeStyle: 'medium'` includes seconds. */
export const formatDateTime = (timestamp: string, timeStyle: 'short' | 'medium' = 'short') =>
  new Date(timestamp).toLocaleString(locale.value, { dateStyle: 'medium', timeStyle })

/** Converts a kebab-case API identifier, such as `sign-in-failed`, to its camelCase message key. */
export const toMessageKey = (identifier: string) =>
  identifier.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase())
