import { areCookiesBlocked, COOKIES_BLOCKED } from './cookies.ts'
import type { HttpConfig } from '@/shared/backend-schema.ts'
import type { Credentials, Failure, FailureCode, Outcome } from '@/shared/sign-in.ts'
import type { Backend } from './backend.ts'
import { createHttpClient, type ApiResult } from './http-client.ts'
import { createCookieSession, createTokenSession } from './http-session.ts'
import { getTextAtPath, getValueAtPath } from './parse-response.ts'

/** A captcha's answer is sent with the password, which stays in memory for at most this long. */
const STEP_TIMEOUT_MS = 5 * 60_000

/** Creates the backend for a company's own login API, as `config` describes it. */
export function createHttpBackend(config: HttpConfig): Backend {
  const { fields, captcha, code } = config
  const usesCookie = !config.token
  const client = createHttpClient(config)
  const { start: startSession, ...session } = (usesCookie ? createCookieSession : createTokenSession)(
    config,
    client,
  )
  let answerHandler: ((text: string) => Promise<Outcome>) | undefined
  let stepTimer: number | undefined

  /** Sets the handler of the pending step. Without an argument, ends the step. */
  function setAnswerHandler(handler?: typeof answerHandler) {
    answerHandler = handler
    clearTimeout(stepTimer)
    if (handler) stepTimer = setTimeout(() => setAnswerHandler(), STEP_TIMEOUT_MS)
  }

  async function completeSignIn(
    result: ApiResult,
    account: Omit<Credentials, 'password'>,
    rejectionCode: FailureCode,
  ): Promise<Outcome> {
    const { isAccepted, body, response } = result
    const user = isAccepted && (await startSession(body, account))
    if (user) {
      setAnswerHandler()
      return { kind: 'signed-in', user }
    }
    if (usesCookie) {
      // A success that leaves no session means that the API's cookie was dropped, as third-party cookies are.
      if (areCookiesBlocked() || (isAccepted && (body || response.status === 204))) return COOKIES_BLOCKED
      // Spring Security redirects after a wrong password as well as after a right one.
      if (response.type === 'opaqueredirect') return { kind: 'failure', code: rejectionCode }
    }
    return client.toFailure(result, isAccepted ? 'unreachable' : rejectionCode)
  }

  async function submitPassword({ password, ...account }: Credentials, extraFields = {}): Promise<Outcome> {
    const result = await client.callEndpoint(config.signIn, {
      [fields.name]: account.name,
      [fields.password]: password,
      ...(fields.remember && account.remember && { [fields.remember]: true }),
      ...extraFields,
    })
    if (!code || !result.isAccepted || !getValueAtPath(result.body, code.when))
      return completeSignIn(result, account, 'wrong-credentials')

    setAnswerHandler(async (text) => {
      const codeResult = await client.callEndpoint(code.path, { [code.field]: text.replace(/\s/g, '') })
      return completeSignIn(codeResult, account, 'wrong-code')
    })
    return { kind: 'step', step: { type: 'code' } }
  }

  /** Starts with a captcha if the API requires one. `failure` is the result of the previous attempt. */
  async function startSignIn(credentials: Credentials, failure?: Failure): Promise<Outcome> {
    setAnswerHandler()
    if (!captcha) return submitPassword(credentials)
    const result = await client.callEndpoint(captcha.path)
    if (!result.isAccepted) return client.toFailure(result, 'unreachable')
    const image = getTextAtPath(result.body, captcha.image)
    // No image means that the API's captcha is disabled.
    if (!image) return failure ?? submitPassword(credentials)

    setAnswerHandler(async (text) => {
      const solution = { [captcha.field]: text.trim(), [captcha.id]: getValueAtPath(result.body, captcha.id) }
      const outcome = await submitPassword(credentials, solution)
      // A captcha is valid for one attempt.
      return outcome.kind === 'failure' ? startSignIn(credentials, outcome) : outcome
    })
    // Browsers detect the image format from the content, whatever the media type.
    const imageUrl = image.startsWith('data:') ? image : `data:image/png;base64,${image}`
    return { kind: 'step', step: { type: 'captcha', image: imageUrl }, failure }
  }

  return {
    ...session,
    signIn: (credentials) => startSignIn({ ...credentials, name: credentials.name.trim() }),
    answer: async (text) => answerHandler?.(text) ?? { kind: 'failure', code: 'step-expired' },
  }
}
