import { config } from '@/app/config.ts'
import { locale, t } from '@/app/i18n/index.ts'
import type { CountedPage } from '@/shared/portal/admin.ts'

/** Formats `count` with the digit grouping of the current locale. */
export const formatCount = (count: number) => count.toLocaleString(locale.value)

/** Translates `key` in the plural form for `count`, which the message receives formatted, as `{count}`. */
export const translateCount = (key: string, count: number) => t(key, { count: formatCount(count) }, count)

/** Returns the display name of a user's or group's `source`: `local`, `directory` or `sso:ID`. */
export function getSourceName(source: string) {
  if (source === 'local' || source === 'directory') return t(`users.sources.${source}`)
  const provider = config.signIn?.providers?.find(({ id }) => source === `sso:${id}`)
  return provider?.name ?? source.replace('sso:', 'SSO · ')
}

/** Translates `key` for the `total` of `page`, which gets a `+` if it is a lower bound. */
export const translateTotal = (key: string, { total, totalIsLowerBound }: CountedPage<unknown>) =>
  t(key, { count: formatCount(total) + (totalIsLowerBound ? '+' : '') }, total)
