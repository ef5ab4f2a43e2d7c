import { camelize } from 'vue'
import { locale, t } from '@/app/i18n/index.ts'
import { PASSWORD_LENGTH, type Failure } from '@/shared/sign-in.ts'

function formatDelay(seconds: number) {
  const formatter = new Intl.RelativeTimeFormat(locale.value)
  return seconds < 60
    ? formatter.format(seconds, 'second')
    : formatter.format(Math.ceil(seconds / 60), 'minute')
}

/** Returns the failure's own `message`, or else the translation of its `code`. */
export function describeFailure({ code, message, retryAfter = 60 }: Failure): string {
  return message ?? t(`failure.${camelize(code)}`, { ...PASSWORD_LENGTH, when: formatDelay(retryAfter) })
}
