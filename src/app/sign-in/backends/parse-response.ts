import type { User } from '@/shared/sign-in.ts'

const toNonEmptyString = (value: unknown) => (typeof value === 'string' && value) || undefined

/** Returns the value in `body` at a dotted `jsonPath` such as `data.token`, or undefined. */
export const getValueAtPath = (body: unknown, jsonPath?: string): unknown =>
  jsonPath?.split('.').reduce((value, key) => Object(value)[key], body)

/** Like `getValueAtPath`, but returns undefined for anything other than a non-empty string. */
export const getTextAtPath = (body: unknown, jsonPath?: string) =>
  toNonEmptyString(getValueAtPath(body, jsonPath))

/** Builds a user from untyped `fields`. Returns undefined if they hold no name, username or email. */
export function parseUser(
  fields: Record<'name' | 'username' | 'email' | 'groups', unknown>,
): User | undefined {
  const username = toNonEmptyString(fields.username)
  const email = toNonEmptyString(fields.email)
  const name = toNonEmptyString(fields.name) ?? username ?? email
  const groups = [fields.groups].flat().flatMap((group) => toNonEmptyString(group) ?? [])
  return name ? { name, username, email, groups, admin: false } : undefined
}
