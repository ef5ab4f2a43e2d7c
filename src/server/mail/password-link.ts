import { hash } from 'node:crypto'
import { html } from 'hono/html'
import { createShade } from '../../backdrop/core/color.ts'
import { recordAuditEvent } from '../audit/repository.ts'
import type { ServerContext } from '../context.ts'
import { scheduleJob } from '../runtime/background.ts'
import { log } from '../runtime/log.ts'
import { claimDueMail, dequeueMail, enqueueMail, scheduleRetry, type MailAttempt } from './queue.ts'
import { isTransientMailError, sendMail, type MailContent } from './smtp.ts'
import { createMailTranslator } from './translator.ts'

const RETRY_POLL_INTERVAL_MS = 5000

/** `pending` means that the failure was transient, and a retry is scheduled. */
type DeliveryStatus = 'sent' | 'pending' | 'failed'

/** The input of {@link sendPasswordLink}. */
export interface PasswordLinkMail {
  /** `invited` selects the invitation instead of the password reset message. */
  recipient: { name: string; email: string; invited: boolean }
  /** The link, with its token in the fragment. */
  url: string
  lifetimeHours: number
  /** A BCP 47 tag. English is used if it is missing, malformed or has no messages. */
  locale?: string
}

/** Renders the message as text and HTML. The `html` tag escapes all values, and the HTML loads no remote resource. */
export async function renderPasswordLinkMail(
  brand: { name: string; accent: string },
  { recipient, url, lifetimeHours, locale: requestedLocale }: PasswordLinkMail,
): Promise<MailContent> {
  const { locale, translate } = await createMailTranslator(requestedLocale)
  const [amount, unit] = lifetimeHours > 24 ? [lifetimeHours / 24, 'day'] : [lifetimeHours, 'hour']
  const parameters = {
    brand: brand.name,
    name: recipient.name,
    duration: amount.toLocaleString(locale, { style: 'unit', unit, unitDisplay: 'long' }),
  }
  const type = recipient.invited ? 'invitation' : 'reset'
  const salutation = translate('greeting', parameters)
  const body = translate(`${type}.body`, parameters)
  const footer = `${translate('lifetime', parameters)} ${translate(`${type}.footer`, parameters)}`
  const buttonStyle = `display: inline-block; padding: 12px 20px; border-radius: 10px; background: ${createShade(brand.accent, 0.5)}; color: #fff; font-weight: 600; text-decoration: none`

  return {
    subject: translate(`${type}.subject`, parameters),
    text: [salutation, body, url, footer].join('\n\n'),
    html: String(
      html`<div lang="${locale}" style="max-width: 480px; margin: 24px auto; font: 15px/1.5 sans-serif">
        <h1 style="font-size: 20px">${brand.name}</h1>
        <p>${salutation}</p>
        <p>${body}</p>
        <p style="margin: 24px 0">
          <a href="${url}" style="${buttonStyle}">${translate(`${type}.button`, parameters)}</a>
        </p>
        <p style="color: #6b7280; font-size: 13px">${footer}</p>
      </div>`,
    ),
  }
}

/**
 * Sends an invitation or password reset link. After a transient failure, `scheduleMailRetries` sends it again for as
 * long as the link is valid. Never rejects, so the caller need not await it.
 */
export async function sendPasswordLink(
  context: ServerContext,
  { recipient: { name, email, invited }, url, lifetimeHours, locale }: PasswordLinkMail,
): Promise<DeliveryStatus> {
  const mail = { recipient: { name, email, invited }, url, lifetimeHours, locale }
  // The link's key, as `hashToken` computes it.
  const digest = hash('sha256', getToken(mail))
  // Stored first, so that a crash during the attempt does not lose it.
  await enqueueMail(context, digest, JSON.stringify(mail)).catch(logQueueFailure)
  return attemptDelivery(context, mail, { digest, attemptCount: 1 })
}

/** Sends the queued emails that are due, one at a time, until none is left or `signal` is aborted. */
export async function retryQueuedMail(context: ServerContext, signal?: AbortSignal): Promise<void> {
  const { db } = context
  for (let claim; !signal?.aborted && (claim = await claimDueMail(context));) {
    const mail: PasswordLinkMail = JSON.parse(claim.payload)
    const user = await db
      .selectFrom('user')
      .select(['email', 'disabled'])
      .where('id', '=', claim.userId)
      .executeTakeFirst()
    // After an admin corrects an email address, the old one may be a stranger's.
    if (user?.email === mail.recipient.email && !user.disabled)
      await attemptDelivery(context, mail, claim.attempt)
    else await dequeueMail(db, claim.attempt.digest)
  }
}

/** Runs `retryQueuedMail` now and then periodically, if `mail` is configured. Returns a function that stops it. */
export function scheduleMailRetries(context: ServerContext): () => void {
  if (!context.config.mail) return () => {}
  return scheduleJob((signal) => retryQueuedMail(context, signal), {
    intervalMs: RETRY_POLL_INTERVAL_MS,
    initialDelayMs: 0,
    failureEvent: 'mail-queue-failed',
  })
}

const getToken = ({ url }: PasswordLinkMail) => new URL(url).hash.slice(1)

const logQueueFailure = (error: unknown) => log.error('mail-queue-failed', { error })

/** Never rejects. Every failure is logged as `mail-failed`; the first and the final one are also audited. */
async function attemptDelivery(
  context: ServerContext,
  mail: PasswordLinkMail,
  attempt: MailAttempt,
): Promise<DeliveryStatus> {
  const { db, config } = context
  const { name, email } = mail.recipient
  const { digest, attemptCount } = attempt
  try {
    await sendMail(context, { name, address: email }, await renderPasswordLinkMail(config.brand, mail))
  } catch (error) {
    const willRetry = isTransientMailError(error) && (await scheduleRetry(db, attempt).catch(logQueueFailure))
    if (!willRetry) await dequeueMail(db, digest).catch(logQueueFailure)
    // A spam filter's SMTP response may quote the link, so its token is redacted.
    const cause = (error as Error).message.replaceAll(getToken(mail), '…')
    const detail = willRetry ? `${cause} (will be retried)` : cause
    log.warn('mail-failed', { detail, attemptCount })
    if (attemptCount === 1 || !willRetry)
      await recordAuditEvent(db, { event: 'mail-failed', subject: email, detail }).catch((auditError) =>
        log.error('audit-failed', { error: auditError }),
      )
    return willRetry ? 'pending' : 'failed'
  }
  await dequeueMail(db, digest).catch(logQueueFailure)
  if (attemptCount > 1) log.info('mail-sent', { attemptCount })
  return 'sent'
}
