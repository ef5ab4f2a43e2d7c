import { config } from '@/app/config.ts'
import { t, te } from '@/app/i18n/index.ts'
import { toMessageKey } from '@/app/portal/format.ts'
import type { AuditRecord } from '@/shared/portal/audit.ts'

/** `METHOD: CODE`, optionally followed by ` (free text)`. */
const FAILURE_DETAIL_PATTERN = /^(?<method>\S+): (?<code>[a-z-]+)(?<suffix> \(.*\))?$/s

/** Returns the message for `identifier` in the group `audit.GROUP`, or `identifier` if there is none. */
function translateIdentifier(group: 'methods' | 'causes' | 'details', identifier: string) {
  const key = `audit.${group}.${toMessageKey(identifier)}`
  return /^[a-z-]+$/.test(identifier) && te(key) ? t(key) : identifier
}

function describeMethod(method: string) {
  const provider = config.signIn?.providers?.find(({ id }) => method === `sso:${id}`)
  return provider?.name ?? translateIdentifier('methods', method)
}

function describeSignInFailure(detail: string) {
  const { method, code, suffix = '' } = FAILURE_DETAIL_PATTERN.exec(detail)?.groups ?? {}
  if (!method || !code) return detail
  // The suffix of this code is a `PasswordChangeReason`, not free text.
  const cause =
    code === 'password-change-required'
      ? translateIdentifier('causes', suffix === ' (expired)' ? 'password-expired' : code)
      : translateIdentifier('causes', code) + suffix
  return `${describeMethod(method)} · ${cause}`
}

function describeImport(detail: string) {
  const counts = /^created=(?<created>\d+) updated=(?<updated>\d+)$/.exec(detail)?.groups
  return counts ? t('audit.importCounts', { ...counts }) : detail
}

/**
 * Localizes the identifiers in the `detail` of an audit record. User-supplied text, such as group and passkey
 * names, and identifiers without a message are returned unchanged.
 */
export function describeDetail({ event, detail }: Pick<AuditRecord, 'event' | 'detail'>): string | undefined {
  if (!detail) return undefined
  switch (event) {
    case 'sign-in':
      return describeMethod(detail)
    case 'sign-in-failed':
      return describeSignInFailure(detail)
    case 'users-imported':
      return describeImport(detail)
    case 'user-created':
    case 'password-changed':
      return ['admin', 'import'].includes(detail)
        ? translateIdentifier('details', detail)
        : describeMethod(detail)
    case 'sessions-ended':
      return /^\d+$/.test(detail)
        ? t('audit.sessionCount', Number(detail))
        : translateIdentifier('causes', detail)
    case 'reset-requested':
      return translateIdentifier('details', detail)
    default:
      return detail
  }
}
