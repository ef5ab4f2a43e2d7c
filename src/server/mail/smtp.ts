import { isIP } from 'node:net'
import type { MailConfig } from '../config/mail.ts'
import type { ServerContext } from '../context.ts'
import type { Check } from '../runtime/check.ts'
import { getErrorCode } from '../runtime/errors.ts'
import { describeOAuthError } from '../runtime/oauth-errors.ts'

const TIMEOUT_MS = 15_000
/** nodemailer's codes for a server that is unreachable or silent, or that closes the connection. */
const NETWORK_ERROR_CODES = ['ECONNECTION', 'EDNS', 'ESOCKET', 'ETIMEDOUT']

/** A rendered message. */
export interface MailContent {
  subject: string
  text: string
  html: string
}

type MailContext = Pick<ServerContext, 'config' | 'env' | 'url'>

/** The OAuth token endpoint was unreachable, overloaded or failing. */
class TokenEndpointUnavailableError extends Error {}

/** Whether a later attempt may succeed after `sendMail` threw `error`: a 4xx reply, or an outage. */
export function isTransientMailError(error: unknown): boolean {
  if (error instanceof TokenEndpointUnavailableError) return true
  const { responseCode, message } = error as Error & { responseCode?: number }
  if (responseCode) return responseCode >= 400 && responseCode < 500
  // nodemailer reports a TLS misconfiguration with the code of a network error.
  return NETWORK_ERROR_CODES.includes(getErrorCode(error) ?? '') && !/certificate|SSL routines/i.test(message)
}

/** Obtains an access token with the OAuth client credentials grant. Mail is infrequent, so tokens are not cached. */
async function requestAccessToken(
  { tokenUrl, clientId, scope }: NonNullable<MailConfig['oauth']>,
  clientSecret: string,
): Promise<string> {
  const oauth = await import('oauth4webapi')
  const server = { issuer: tokenUrl, token_endpoint: tokenUrl }
  const client = { client_id: clientId }
  let response: Response | undefined
  try {
    response = await oauth.clientCredentialsGrantRequest(
      server,
      client,
      oauth.ClientSecretPost(clientSecret),
      { scope },
      // The config schema allows HTTP on loopback only.
      {
        signal: AbortSignal.timeout(TIMEOUT_MS),
        [oauth.allowInsecureRequests]: tokenUrl.startsWith('http:'),
      },
    )
    return (await oauth.processClientCredentialsResponse(server, client, response)).access_token
  } catch (error) {
    const isUnavailable = !response || response.status === 429 || response.status >= 500
    // `error` is not attached as the cause, because it can contain the token response.
    throw new (isUnavailable ? TokenEndpointUnavailableError : Error)(
      `Token request to mail.oauth.tokenUrl ${tokenUrl} failed: ${describeOAuthError(error)}`,
    )
  }
}

/** Returns nodemailer's `auth` option, or undefined for a relay without authentication. */
async function getSmtpCredentials({ user, from, oauth }: MailConfig, env: NodeJS.ProcessEnv) {
  if (oauth) {
    if (!env.FOYER_MAIL_CLIENT_SECRET)
      throw new Error('mail.oauth is set, but FOYER_MAIL_CLIENT_SECRET is not.')
    const accessToken = await requestAccessToken(oauth, env.FOYER_MAIL_CLIENT_SECRET)
    return { type: 'OAuth2' as const, user: user ?? from, accessToken }
  }
  if (!user) return
  if (!env.FOYER_MAIL_PASSWORD) throw new Error('mail.user is set, but FOYER_MAIL_PASSWORD is not.')
  return { user, pass: env.FOYER_MAIL_PASSWORD }
}

/**
 * Returns the EHLO argument: the portal's host name, or an RFC 5321 address literal if `url` has an IP address. On a
 * machine whose name has no dot, as in a container, nodemailer's default is `[127.0.0.1]`, which Google's relay rejects.
 */
function getEhloName({ hostname }: URL): string {
  if (hostname.startsWith('[')) return `[IPv6:${hostname.slice(1)}`
  return isIP(hostname) ? `[${hostname}]` : hostname
}

async function createSmtpTransport({ config: { mail, brand }, env, url }: MailContext) {
  if (!mail) throw new Error('The config has no `mail` section.')
  const { host, port, from, security = port === 465 ? 'tls' : 'starttls' } = mail
  // Loaded on first use, because most processes never send mail.
  const { createTransport } = await import('nodemailer')
  return createTransport(
    {
      host,
      port,
      name: getEhloName(url),
      secure: security === 'tls',
      // By default, nodemailer falls back to plaintext if an attacker strips the STARTTLS capability.
      requireTLS: security === 'starttls',
      ignoreTLS: security === 'none',
      auth: await getSmtpCredentials(mail, env),
      dnsTimeout: TIMEOUT_MS,
      connectionTimeout: TIMEOUT_MS,
      greetingTimeout: TIMEOUT_MS,
      socketTimeout: TIMEOUT_MS,
    },
    // Auto-Submitted (RFC 3834) suppresses out-of-office replies.
    { from: { name: brand.name, address: from }, headers: { 'Auto-Submitted': 'auto-generated' } },
  )
}

/**
 * Sends one message over a new SMTP connection.
 *
 * @throws If `mail` is not configured, a secret is missing, or the server is unreachable or rejects the message.
 */
export async function sendMail(
  context: MailContext,
  to: { name: string; address: string },
  content: MailContent,
): Promise<void> {
  const transport = await createSmtpTransport(context)
  await transport.sendMail({ ...content, to })
}

/** Connects and authenticates, and sends nothing. It rejects as `sendMail` does. */
export async function verifySmtpConnection(context: MailContext): Promise<void> {
  await (await createSmtpTransport(context)).verify()
}

/** Returns the `foyer check` step for the SMTP server, if one is configured. */
export function createMailChecks(context: MailContext): Check[] {
  const { mail } = context.config
  if (!mail) return []
  return [
    {
      name: `Mail server ${mail.host}:${mail.port}`,
      run: () => verifySmtpConnection(context),
    },
  ]
}
