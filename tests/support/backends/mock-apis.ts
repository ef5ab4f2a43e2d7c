// Mocks of four login APIs, with the responses that their documentation describes.
import { randomUUID } from 'node:crypto'
import { text } from 'node:stream/consumers'
import { listen } from '../listen.ts'
import { ACCOUNT } from './account.ts'

/** Both the one-time code and the captcha's answer. */
export const STEP_ANSWER = '314159'

const ONE_PIXEL_GIF = 'R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7'
const isAccount = (name, password) => name === ACCOUNT.email && password === ACCOUNT.password
const createRedirect = (location) => [302, undefined, { location }]

/** Each returns its route handlers. A handler receives the parsed request and returns [status, body, headers]. */
const APIS = {
  Laravel({ sessions, createSession }) {
    const xsrf = `${randomUUID()}==`
    const pendingSessions = new Set()
    const createValidationError = (field, message) => [422, { message, errors: { [field]: [message] } }]
    const requireCsrfToken = (route) => (request) => {
      if (request.headers['x-xsrf-token'] !== xsrf) return [419, { message: 'CSRF token mismatch.' }]
      return request.headers.accept.startsWith('application/json') ? route(request) : createRedirect('/home')
    }
    return {
      'GET /sanctum/csrf-cookie': () => [
        204,
        undefined,
        { 'set-cookie': `XSRF-TOKEN=${encodeURIComponent(xsrf)}; path=/` },
      ],
      'POST /login': requireCsrfToken(({ json }) => {
        if (json.email === 'throttled')
          return [429, {}, { 'retry-after': 42, 'access-control-expose-headers': 'retry-after' }]
        if (!isAccount(json.email, json.password))
          return createValidationError('email', 'These credentials do not match our records.')
        const id = randomUUID()
        pendingSessions.add(id)
        return [200, { two_factor: true }, { 'set-cookie': `session=${id}; path=/; httponly` }]
      }),
      'POST /two-factor-challenge': requireCsrfToken(({ json, cookie }) =>
        json.code === STEP_ANSWER && pendingSessions.delete(cookie)
          ? [204, undefined, { 'set-cookie': `session=${createSession()}; path=/; httponly` }]
          : createValidationError('code', 'The provided two factor authentication code was invalid.'),
      ),
      'GET /api/user': ({ cookie }) =>
        sessions.has(cookie)
          ? [200, { id: 1, name: 'Member', email: ACCOUNT.email }]
          : [401, { message: 'Unauthenticated.' }],
      'POST /logout': requireCsrfToken(({ cookie }) => (sessions.delete(cookie), [204])),
    }
  },

  'Spring Security'({ sessions, createSession }) {
    let token = randomUUID()
    const requireCsrfToken = (route) => (request) =>
      request.headers['x-csrf-token'] === token ? route(request) : [403]
    return {
      'GET /csrf': () => [200, { token, headerName: 'X-CSRF-TOKEN', parameterName: '_csrf' }],
      'POST /login': requireCsrfToken(({ form }) => {
        if (!isAccount(form.username, form.password)) return createRedirect('/login?error')
        token = randomUUID()
        return [
          302,
          undefined,
          { location: '/', 'set-cookie': `session=${createSession()}; path=/; httponly` },
        ]
      }),
      'GET /me': ({ cookie }) => (sessions.has(cookie) ? [200, { name: ACCOUNT.email }] : [401]),
      'POST /logout': requireCsrfToken(
        ({ cookie }) => (sessions.delete(cookie), createRedirect('/login?logout')),
      ),
    }
  },

  RuoYi({ sessions, createSession, captchaEnabled = true }) {
    const captchaIds = new Set()
    const user = { userName: ACCOUNT.email, nickName: 'Member', email: ACCOUNT.email }
    return {
      'GET /captchaImage'() {
        const uuid = randomUUID()
        captchaIds.add(uuid)
        return [200, { code: 200, captchaEnabled, ...(captchaEnabled && { uuid, img: ONE_PIXEL_GIF }) }]
      },
      'POST /login'({ json }) {
        if (captchaEnabled && !(captchaIds.delete(json.uuid) && json.code === STEP_ANSWER))
          return [200, { code: 500, msg: '验证码错误' }]
        return isAccount(json.username, json.password)
          ? [200, { code: 200, token: createSession() }]
          : [200, { code: 500, msg: '用户不存在/密码错误' }]
      },
      'GET /getInfo': ({ bearer }) => [
        200,
        sessions.has(bearer) ? { code: 200, user, roles: ['common'] } : { code: 401, msg: '认证失败' },
      ],
      'POST /logout': ({ bearer }) => (sessions.delete(bearer), [200, { code: 200 }]),
    }
  },

  vben({ sessions, createSession }) {
    const data = { realName: 'Member', username: ACCOUNT.email, roles: ['user'] }
    return {
      'POST /api/auth/login': ({ json }) =>
        isAccount(json.username, json.password)
          ? [200, { code: 0, data: { accessToken: createSession() } }]
          : [403, { code: -1, message: 'Username or password is incorrect.' }],
      'GET /api/user/info': ({ bearer }) =>
        sessions.has(bearer)
          ? [200, { code: 0, data }]
          : [401, { code: -1, message: 'Unauthorized Exception' }],
      'POST /api/auth/logout': ({ bearer }) => (sessions.delete(bearer), [200, { code: 0 }]),
    }
  },
}

/** Allows credentialed requests from any origin. Ends a preflight request, and then returns a truthy value. */
export function handleCors({ method, headers }, response) {
  response.setHeader('access-control-allow-origin', headers.origin ?? '*')
  response.setHeader('access-control-allow-credentials', 'true')
  response.setHeader('access-control-allow-headers', headers['access-control-request-headers'] ?? '')
  return method === 'OPTIONS' && response.end()
}

/** Starts the mock `name`. Returns `{ url, stop, expireSession }`. */
export async function startMockApi(name, options) {
  const sessions = new Set()
  const createSession = (id = randomUUID()) => (sessions.add(id), id)
  const routes = APIS[name]({ sessions, createSession, ...options })

  const server = await listen(async (request, response) => {
    if (handleCors(request, response)) return
    const { method, url, headers } = request
    const [rawBody, contentType] = [await text(request), headers['content-type'] ?? '']
    const [status, body, extraHeaders] = routes[`${method} ${url}`]?.({
      headers,
      json: contentType.includes('json') ? JSON.parse(rawBody) : {},
      form: contentType.includes('urlencoded') ? Object.fromEntries(new URLSearchParams(rawBody)) : {},
      cookie: /\bsession=([\w-]+)/.exec(headers.cookie)?.[1],
      bearer: /^Bearer (.+)/.exec(headers.authorization)?.[1],
    }) ?? [404]
    response
      .writeHead(status, { 'content-type': 'application/json', ...extraHeaders })
      .end(JSON.stringify(body))
  })
  return { ...server, expireSession: () => sessions.clear() }
}
