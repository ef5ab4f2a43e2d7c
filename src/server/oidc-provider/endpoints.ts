import type { OidcErrorReason } from '../../shared/portal/oidc.ts'
import { AUTHORIZATION_PATH } from '../config/oidc.ts'
import type { ServerContext } from '../context.ts'

export const DISCOVERY_PATH = '/.well-known/openid-configuration'

/** The path of each endpoint below the issuer, by the library's name for it. */
export const ROUTES = {
  authorization: `/${AUTHORIZATION_PATH}`,
  token: '/oidc/token',
  userinfo: '/oidc/userinfo',
  jwks: '/oidc/jwks',
  introspection: '/oidc/introspect',
  revocation: '/oidc/revoke',
  device_authorization: '/oidc/device-authorization',
  end_session: '/oidc/end-session',
  /** A page of the portal, which calls the API. */
  code_verification: '/device',
}

/** Returns the URL of the page for an error that cannot be returned to the client. */
export const getErrorPageUrl = ({ url }: ServerContext, reason: OidcErrorReason) =>
  `${url}app-error?reason=${reason}`
