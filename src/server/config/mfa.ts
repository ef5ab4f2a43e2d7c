import * as v from 'valibot'
import { createGroupListSchema, createObjectSchema, createOptionalSchema } from '../../shared/schema-parts.ts'

/** `[everyone]` means `everyone`. Read as a group name, it would silently turn the policy off. */
const requiredSchema = v.pipe(
  v.union(
    [v.literal('everyone'), createGroupListSchema({ allowEveryone: true })],
    ({ input, issues }) =>
      (Array.isArray(input) && issues?.at(-1)?.message) ||
      'must be everyone, or a list of groups such as [finance]',
  ),
  v.transform((required) =>
    required === 'everyone' || required.includes('everyone') ? 'everyone' : required,
  ),
)

/** The `secondFactor` section. */
export const mfaSchema = createOptionalSchema(
  'MFA with TOTP codes from an authenticator app. Any user may enroll; this section sets who must',
  createObjectSchema({
    required: createOptionalSchema(
      'everyone, or a list of groups. It also applies to open sessions',
      requiredSchema,
      [],
    ),
  }),
  {},
)
