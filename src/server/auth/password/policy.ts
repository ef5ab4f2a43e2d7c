import { PASSWORD_LENGTH } from '../../../shared/sign-in.ts'
import { ApiError } from '../../http/api-error.ts'
import type { Identity } from '../../users/identity.ts'
import { hashPassword } from './hash.ts'

/** Digits, the alphabet and keyboard patterns, forward and reversed, repeated so that a match can wrap around. */
const CHARACTER_SEQUENCES = [
  '0123456789',
  'abcdefghijklmnopqrstuvwxyz',
  '1234567890qwertyuiopasdfghjklzxcvbnm',
  '1qaz2wsx3edc4rfv5tgb6yhn7ujm8ik9ol0p',
  'qazwsxedcrfvtgbyhnujmikolp',
  '1q2w3e4r5t6y7u8i9o0p',
].flatMap((sequence) => [sequence.repeat(4), [...sequence].reverse().join('').repeat(4)])

const MIN_DISTINCT_CHARACTERS = 5
const MIN_REPEATED_UNIT_LENGTH = 8

/**
 * Validates a new password of `owner`, and returns its hash. The policy has no composition rules.
 * @throws ApiError `password-too-short`, `password-too-long`, `password-too-common` or `server-busy`.
 */
export async function hashNewPassword(password: string, owner: Identity): Promise<string> {
  const { length } = [...password.normalize('NFC')]
  if (length < PASSWORD_LENGTH.min) throw new ApiError('password-too-short')
  if (length > PASSWORD_LENGTH.max) throw new ApiError('password-too-long')
  if (await isGuessable(password, owner)) throw new ApiError('password-too-common')
  return hashPassword(password)
}

/** Removes case, whitespace and punctuation from `text`. */
const normalizeForComparison = (text: string) =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s\p{P}]/gu, '')

async function isGuessable(password: string, { name, email, username = '' }: Identity): Promise<boolean> {
  const ownerNames = [name, email, email.split('@')[0] ?? '', username].map(normalizeForComparison)
  // Imported lazily: the list takes several megabytes, and passwords are rarely set.
  const commonPasswords = (await import('@zxcvbn-ts/language-common')).dictionary['passwords-common']
  const isBlocklisted = (text: string) =>
    ownerNames.includes(text) ||
    commonPasswords.includes(text) ||
    CHARACTER_SEQUENCES.some((sequence) => sequence.includes(text))

  const normalized = normalizeForComparison(password)
  // Few common passwords reach the minimum length, so users repeat them or pad them with digits.
  const repeatedUnit = /^(.+?)\1+$/su.exec(normalized)?.[1]
  const unpadded = normalized.replace(/^[\d$+]+|[\d$+]+$/g, '')
  return (
    new Set(password).size < MIN_DISTINCT_CHARACTERS ||
    (normalized !== '' && isBlocklisted(normalized)) ||
    (repeatedUnit !== undefined &&
      (repeatedUnit.length < MIN_REPEATED_UNIT_LENGTH || isBlocklisted(repeatedUnit))) ||
    (unpadded.length > 3 && isBlocklisted(unpadded))
  )
}
