import { booleanSchema, createOptionalSchema } from '../../shared/schema-parts.ts'

/** The `passkeys` key. */
export const passkeysSchema = createOptionalSchema(
  'Lets users register passkeys and sign in with them. Passkeys are bound to the host name in `url`',
  booleanSchema,
  false,
)
