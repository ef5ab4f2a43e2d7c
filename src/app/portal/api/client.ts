import {
  USER_HEADER,
  type ApiBody,
  type ApiFailureCode,
  type ApiQuery,
  type ApiResponse,
  type ApiRoute,
} from '@/shared/portal/api.ts'
import type { Failure } from '@/shared/sign-in.ts'

const REQUEST_TIMEOUT_MS = 20_000

/** Statuses with which a reverse proxy reports that it got no response from the server. */
const GATEWAY_STATUSES = [502, 503, 504]

export type ApiFailure = Failure<ApiFailureCode>

/** A failed API request. With the code `unreachable`, the server may still have processed it. */
export class ApiError extends Error {
  readonly failure: ApiFailure

  constructor(route: ApiRoute, failure: ApiFailure, options?: ErrorOptions) {
    super(`${route} failed with code "${failure.code}".`, options)
    this.failure = failure
  }
}

/** Whether `error` is an `ApiError` with the failure code `code`. */
export const hasFailureCode = (error: unknown, code: ApiFailureCode) =>
  error instanceof ApiError && error.failure.code === code

type RequestInput<Route extends ApiRoute> = (Route extends `${string}:id${string}`
  ? { id: string }
  : unknown) &
  (ApiBody<Route> extends undefined ? unknown : { body: ApiBody<Route> }) &
  (ApiQuery<Route> extends undefined ? unknown : { query: ApiQuery<Route> })

/** The arguments that follow `Route`: its `id`, `body` and `query`, or nothing if it takes none. */
export type RequestArguments<Route extends ApiRoute> =
  unknown extends RequestInput<Route> ? [] : [input: RequestInput<Route>]

/** Serializes the non-empty values of `query`. */
export const toQueryString = (query: object) =>
  String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)))

/** Returns the failure that a response with the error `status` and the parsed `body` stands for. */
export function toFailure(status: number, body: unknown): ApiFailure {
  if (Object(body).kind === 'failure') return body as ApiFailure
  if (status === 413) return { kind: 'failure', code: 'body-too-large' }
  return { kind: 'failure', code: GATEWAY_STATUSES.includes(status) ? 'unreachable' : 'server-error' }
}

/**
 * Creates a function that sends a request to a route of `ApiRoutes` and resolves to the response body.
 * It rejects with `ApiError`: `unreachable` after a network error or timeout, `server-error` if the response
 * is not the API's, and otherwise the server's code. Components use `useApiAction` and `useApiQuery`.
 *
 * @param userId The user whom the page shows. The server refuses the request in another user's session.
 * @example await requestApi('POST /admin/users/:id/groups', { id, body: { groups, version } })
 */
export function createApiClient(userId?: string) {
  return async <Route extends ApiRoute>(
    route: Route,
    ...[input]: RequestArguments<Route>
  ): Promise<ApiResponse<Route>> => {
    const { id = '', body = {}, query } = (input ?? {}) as { id?: string; body?: object; query?: object }
    const [method, path] = route.replace(':id', encodeURIComponent(id)).split(' ')
    const isWrite = method === 'POST'

    let response: Response
    let responseBody: unknown
    try {
      response = await fetch(`api${path}${query ? `?${toQueryString(query)}` : ''}`, {
        method,
        headers: {
          ...(isWrite && { 'content-type': 'application/json' }),
          ...(userId && { [USER_HEADER]: userId }),
        },
        body: isWrite ? JSON.stringify(body) : undefined,
        signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
      })
      if (response.headers.get('content-type')?.includes('json')) responseBody = await response.json()
    } catch (cause) {
      throw new ApiError(route, { kind: 'failure', code: 'unreachable' }, { cause })
    }

    if (response.status === 204 || (response.ok && responseBody)) return responseBody as ApiResponse<Route>
    throw new ApiError(route, toFailure(response.status, responseBody))
  }
}

export type ApiClient = ReturnType<typeof createApiClient>

/** The client for requests that are not made as a particular user, such as signing in. */
export const requestApi = createApiClient()
