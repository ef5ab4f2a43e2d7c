import { ApiError } from '../http/api-error.ts'

/** The fields that identify a user to other people. */
export interface Identity {
  name: string
  email: string
  username?: string
}

const NAME_PATTERN = /^[^\p{Cc}\p{Cs}]{1,100}$/u
const EMAIL_PATTERN = /^(?=.{3,254}$)[^\s\p{C}@<>()[\],;:"\\]+@[\p{L}\p{M}\p{N}-]+(\.[\p{L}\p{M}\p{N}-]+)*$/u
/** Allows any script. It excludes `@`, so that a username cannot equal another user's email. */
const USERNAME_PATTERN = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._'-]{0,63}$/u
/** Excludes commas, because apps receive the groups as a comma-separated header. */
const GROUP_PATTERN = /^[^\p{Cc}\p{Cs},]{1,100}$/u
const MAX_GROUP_COUNT = 200
const PATTERN_BY_FIELD = { name: NAME_PATTERN, email: EMAIL_PATTERN, username: USERNAME_PATTERN }

/** Returns the canonical form in which an email or a username is stored, looked up and rate-limited. */
export const normalizeName = (name: string) => name.normalize('NFKC').trim().toLowerCase()

/** Returns `input` in the form in which it is stored. The result may be invalid. */
export const normalizeIdentity = ({ name, email, username = '' }: Identity): Identity => ({
  name: name.trim(),
  email: normalizeName(email),
  username: normalizeName(username) || undefined,
})

/** Lists the invalid fields of a normalized `identity`. */
export const listInvalidFields = (identity: Identity) =>
  (['name', 'email', 'username'] as const).filter((field) => {
    const value = identity[field]
    return value !== undefined && !PATTERN_BY_FIELD[field].test(value)
  })

/**
 * Returns `input` in normalized form.
 * @throws ApiError `invalid-name`, `invalid-email` or `invalid-username`.
 */
export function validateIdentity(input: Identity): Identity {
  const identity = normalizeIdentity(input)
  const [invalidField] = listInvalidFields(identity)
  if (invalidField) throw new ApiError(`invalid-${invalidField}`)
  return identity
}

/**
 * Returns the group names in `input`, normalized, without duplicates or empty strings. A semicolon separates names.
 * @throws ApiError `invalid-groups`.
 */
export function validateGroups(input: string[]): string[] {
  const names = input.flatMap((text) => text.split(/[;；]/)).map((name) => name.normalize('NFC').trim())
  const groups = [...new Set(names.filter(Boolean))]
  if (groups.length > MAX_GROUP_COUNT || !groups.every((group) => GROUP_PATTERN.test(group)))
    throw new ApiError('invalid-groups')
  return groups
}
