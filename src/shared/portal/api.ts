import type {
  AuthenticationResponseJSON,
  PublicKeyCredentialCreationOptionsJSON,
  PublicKeyCredentialRequestOptionsJSON,
  RegistrationResponseJSON,
} from '@simplewebauthn/browser'
import type { FailureCode, Outcome } from '../sign-in.ts'
import type {
  AccountOverview,
  FirstAdmin,
  LinkOwner,
  NewAccessToken,
  SessionStatus,
  TotpEnrollment,
} from './account.ts'
import type {
  AdminFailureCode,
  AdminOverview,
  BackdropPublicationStatus,
  BulkAction,
  CountedPage,
  GroupSummary,
  Invitation,
  IssuedLink,
  ManagedUser,
  Page,
  UserDetails,
  UserFilter,
} from './admin.ts'
import type { AppLink, Destination } from './apps.ts'
import type { AuditFilter, AuditRecord } from './audit.ts'
import type { OidcApiRoutes } from './oidc.ts'
import type { ServiceHealth } from './service-health.ts'

/** The request header with the id of the user whom the page shows. A mismatch fails with `session-changed`. */
export const USER_HEADER = 'Foyer-User'

/** The cookie in which a failed SSO callback passes its `FailureCode` to the sign-in form. */
export const PROVIDER_FAILURE_COOKIE = 'foyer.provider-failure'

/** Failure codes that only Foyer's own server sends. */
export type PortalFailureCode =
  | 'not-found'
  | 'body-too-large'
  | 'session-changed'
  | 'already-enrolled'
  | 'too-many-passkeys'
  | 'too-many-tokens'
  | 'second-factor-required'

/** The `code` of any error response. Its body is a `Failure`. */
export type ApiFailureCode = FailureCode | PortalFailureCode | AdminFailureCode

/**
 * Every JSON route under `api/`, keyed by method and path. A route without `response` returns 204.
 * The client is typed by this map, and `src/server/api.ts` is type-checked against it.
 */
export interface ApiRoutes extends OidcApiRoutes {
  'GET /session': { response: SessionStatus }
  /** Also cancels an unfinished sign-in. */
  'POST /sign-out': object
  'POST /sign-in/password': {
    body: { name: string; password: string; remember?: boolean }
    response: Outcome
  }
  'POST /sign-in/new-password': {
    body: { name: string; password: string; newPassword: string; remember?: boolean }
    response: Outcome
  }
  'POST /sign-in/code': { body: { code: string }; response: Outcome }
  'POST /sign-in/passkey/options': { response: PublicKeyCredentialRequestOptionsJSON }
  'POST /sign-in/passkey': {
    body: { response: AuthenticationResponseJSON; remember?: boolean }
    response: Outcome
  }
  'POST /sign-in/sso': {
    body: { provider: string; query?: string; remember?: boolean; reauthenticate?: boolean }
    response: Outcome
  }

  'POST /setup/status': { body: { token: string }; response: { valid: boolean } }
  'POST /setup': { body: FirstAdmin; response: Outcome }

  'POST /links/request': { body: { name: string; language?: string } }
  'POST /links/owner': { body: { token: string }; response: LinkOwner }
  'POST /links/password': { body: { token: string; password: string; keepPasskeys?: string[] } }

  'GET /apps': { response: { apps: AppLink[] } }
  'GET /destination': { query: { next?: string }; response: { destination?: Destination } }

  'GET /account': { response: AccountOverview }
  'POST /account/password': { body: { current: string; password: string }; response: Outcome }
  /** Without `id`, ends all sessions except the current one. */
  'POST /account/sessions/end': { body: { id?: string } }
  'POST /account/second-factor/start': { response: TotpEnrollment }
  'POST /account/second-factor/confirm': { body: { code: string }; response: { recoveryCodes: string[] } }
  'POST /account/second-factor/recovery-codes': { response: { recoveryCodes: string[] } }
  'POST /account/second-factor/recovery-codes/saved': object
  'POST /account/second-factor/remove': object
  'POST /account/passkeys/options': { response: PublicKeyCredentialCreationOptionsJSON }
  /** `name` is used if the authenticator's model is unknown. */
  'POST /account/passkeys/add': { body: { response: RegistrationResponseJSON; name: string } }
  'POST /account/passkeys/rename': { body: { id: string; name: string } }
  'POST /account/passkeys/remove': { body: { id: string } }
  'POST /account/access-tokens': { body: NewAccessToken; response: { token: string } }
  'POST /account/access-tokens/revoke': { body: { id: string } }

  'GET /admin/overview': { response: AdminOverview }
  'GET /admin/health': { response: { services: ServiceHealth[] } }
  'GET /admin/groups': { query: { search?: string; after?: string }; response: CountedPage<GroupSummary> }
  'POST /admin/bulk': { body: BulkAction & { ids: string[] }; response: { changedCount: number } }
  'GET /admin/users': { query: UserFilter & { after?: string }; response: CountedPage<ManagedUser> }
  'POST /admin/users': { body: Invitation & { language?: string }; response: IssuedLink }
  'GET /admin/users/:id': { response: UserDetails }
  'POST /admin/users/:id/identity': {
    body: { name: string; email: string; username?: string; version: number }
    response: UserDetails
  }
  'POST /admin/users/:id/unlock': { response: UserDetails }
  'POST /admin/users/:id/link': { body: { language?: string }; response: IssuedLink }
  'POST /admin/users/:id/groups': { body: { groups: string[]; version: number }; response: UserDetails }
  'POST /admin/users/:id/make-admin': { response: UserDetails }
  'POST /admin/users/:id/unmake-admin': { response: UserDetails }
  'POST /admin/users/:id/disable': { response: UserDetails }
  'POST /admin/users/:id/enable': { response: UserDetails }
  'POST /admin/users/:id/reset-factors': { response: UserDetails }
  'POST /admin/users/:id/end-sessions': { response: UserDetails }
  'POST /admin/users/:id/delete': object
  'GET /admin/audit': { query: AuditFilter & { after?: string }; response: Page<AuditRecord> }
  'GET /admin/look': { response: BackdropPublicationStatus }
  /** The server validates each value as a backdrop section of foyer.yaml. */
  'POST /admin/look': { body: { landing: unknown; login: unknown }; response: BackdropPublicationStatus }
  'POST /admin/look/withdraw': { response: BackdropPublicationStatus }
}

export type ApiRoute = keyof ApiRoutes

/** The JSON request body of `Route`, or undefined if it takes none. */
export type ApiBody<Route extends ApiRoute> = ApiRoutes[Route] extends { body: infer Body } ? Body : undefined

/** The query parameters of `Route`, or undefined if it takes none. */
export type ApiQuery<Route extends ApiRoute> = ApiRoutes[Route] extends { query: infer Query }
  ? Query
  : undefined

/** The JSON body of a successful response of `Route`, or undefined for 204. */
export type ApiResponse<Route extends ApiRoute> = ApiRoutes[Route] extends { response: infer Body }
  ? Body
  : undefined
