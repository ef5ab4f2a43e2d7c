import type { HttpConfig } from '@/shared/backend-schema.ts'
import type { Failure, FailureCode } from '@/shared/sign-in.ts'
import { getTextAtPath, getValueAtPath } from './parse-response.ts'

const REQUEST_TIMEOUT_MS = 20_000
/** The statuses with which an API rejects the submitted values. */
const REJECTION_STATUSES = [400, 401, 403, 422]
/** Laravel's status for a CSRF token mismatch. */
const CSRF_MISMATCH_STATUS = 419
const MAX_MESSAGE_LENGTH = 300

export interface ApiResult {
  response: Response
  /** The parsed JSON body, or undefined if it is not JSON. */
  body: unknown
  /** True for a success, and for a redirect, which after a form post can mean either result. */
  isAccepted: boolean
}

const readJson = (response: Response): Promise<unknown> => response.json().catch(() => undefined)

function readCookie(name?: string) {
  const pair = document.cookie.split('; ').find((pair) => pair.startsWith(`${name}=`))
  return decodeURIComponent(pair?.replace(/^.*?=/, '') ?? '')
}

/** Creates a client that applies the API's encoding, cookie, CSRF and status conventions. */
export function createHttpClient({ api, encoding, token, csrf, status, message }: HttpConfig) {
  const baseUrl = new URL(api, document.baseURI)

  /** Not cached, because signing in or out changes the token. */
  async function fetchCsrfToken({ path, cookie, token: jsonPath }: NonNullable<HttpConfig['csrf']>) {
    const { body } = await callEndpoint(path)
    return getTextAtPath(body, jsonPath) ?? readCookie(cookie)
  }

  /** Like `fetch`, with cookies and the CSRF header as configured. A 401 in the body becomes the HTTP status. */
  async function sendRequest(original: Request) {
    const request = token && !csrf ? original : new Request(original, { credentials: 'include' })
    // Without this header, Laravel and others respond with a redirect to an HTML page.
    if (!request.headers.has('accept')) request.headers.set('accept', 'application/json, */*;q=0.1')
    if (csrf && !['GET', 'HEAD'].includes(request.method))
      request.headers.set(csrf.header, await fetchCsrfToken(csrf))
    const response = await fetch(request)

    const hasBodyStatus = status && response.ok && response.headers.get('content-type')?.includes('json')
    if (!hasBodyStatus || getValueAtPath(await readJson(response.clone()), status.at) !== 401) return response
    return new Response(response.body, { status: 401, headers: response.headers })
  }

  const encodeFields = (fields: Record<string, unknown>) =>
    encoding === 'form'
      ? new URLSearchParams(fields as Record<string, string>)
      : new Blob([JSON.stringify(fields)], { type: 'application/json' })

  /**
   * Sends a GET to `path`, or a POST if `fields` is given. It follows no redirect, which could forward a
   * password to another origin. Rejects on a network error or a timeout.
   */
  async function callEndpoint(
    path: string,
    fields?: Record<string, unknown>,
    send = sendRequest,
  ): Promise<ApiResult> {
    const response = await send(
      new Request(new URL(path, baseUrl), {
        redirect: 'manual',
        cache: 'no-store',
        signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
        ...(fields && { method: 'POST', body: encodeFields(fields) }),
      }),
    )
    const body = await readJson(response)
    const isBodyStatusOk = !status || getValueAtPath(body, status.at) === status.ok
    return {
      response,
      body,
      isAccepted: response.type === 'opaqueredirect' || (response.ok && isBodyStatusOk),
    }
  }

  /** Converts an unsuccessful result. `rejectionCode` is used if the API rejected the submitted values. */
  function toFailure({ response, body }: ApiResult, rejectionCode: FailureCode): Failure {
    const kind = 'failure'
    if (response.status === 429)
      return { kind, code: 'throttled', retryAfter: Number(response.headers.get('retry-after')) || undefined }
    if (REJECTION_STATUSES.includes(response.status) || (response.ok && body))
      return {
        kind,
        code: rejectionCode,
        message: getTextAtPath(body, message)?.slice(0, MAX_MESSAGE_LENGTH),
      }
    if (response.status === CSRF_MISMATCH_STATUS) return { kind, code: 'bad-request' }
    return { kind, code: response.status >= 500 ? 'server-error' : 'unreachable' }
  }

  return { baseUrl, sendRequest, callEndpoint, toFailure }
}

export type HttpClient = ReturnType<typeof createHttpClient>
