import * as v from 'valibot'
import {
  createEnumSchema,
  createNumberSchema,
  createObjectSchema,
  createOptionalSchema,
  createRequiredSchema,
  createStringSchema,
} from '../../shared/schema-parts.ts'
import { oauthUrlSchema } from './sso.ts'

const oauthSchema = createObjectSchema({
  tokenUrl: createRequiredSchema(
    'The token endpoint, such as https://login.microsoftonline.com/TENANT-ID/oauth2/v2.0/token',
    oauthUrlSchema,
  ),
  clientId: createRequiredSchema('The client ID of the registered application', createStringSchema(300)),
  scope: createOptionalSchema(
    'The scope to request. The default is that of Microsoft 365',
    createStringSchema(500),
    'https://outlook.office365.com/.default',
  ),
})

const smtpSchema = v.pipe(
  createObjectSchema({
    host: createRequiredSchema(
      'The host name, such as smtp.example.com',
      v.pipe(
        createStringSchema(253),
        v.regex(
          /^([\w.-]+|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*)$/,
          'must be a host name, with no scheme or port',
        ),
      ),
    ),
    port: createOptionalSchema(
      'The TCP port',
      v.pipe(createNumberSchema(1, 65_535), v.integer('must be an integer')),
      587,
    ),
    security: createOptionalSchema(
      'Transport encryption. The default is tls on port 465, and starttls on any other port',
      createEnumSchema('security', ['starttls', 'tls', 'none']),
    ),
    user: createOptionalSchema(
      'The SMTP username. Its password is FOYER_MAIL_PASSWORD. With oauth, the default is `from`',
      createStringSchema(254),
    ),
    oauth: createOptionalSchema(
      'Authenticate with OAuth client credentials instead of a password. The secret is FOYER_MAIL_CLIENT_SECRET',
      oauthSchema,
    ),
    from: createRequiredSchema(
      "The sender's email. The display name is brand.name",
      v.pipe(
        createStringSchema(254),
        v.regex(
          /^[^\s<>@,;]+@[^\s<>@,;]+$/,
          'must be an email with no display name, such as login@example.com',
        ),
      ),
    ),
  }),
  v.forward(
    v.check(
      ({ oauth, security }) => !oauth || security !== 'none',
      'cannot be none with oauth, because the access token would be sent unencrypted',
    ),
    ['security'],
  ),
)

/** The `mail` section of foyer.yaml. */
export const mailSchema = createOptionalSchema(
  'The SMTP server that sends invitations and password resets',
  smtpSchema,
)

export type MailConfig = v.InferOutput<typeof smtpSchema>
