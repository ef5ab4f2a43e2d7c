/** The `reason` parameter of the page `app-error`, which shows an error that cannot be returned to the app. */
export type OidcErrorReason = 'unknown-client' | 'redirect-uri' | 'invalid-request' | 'server-error'

/** A device's request to sign in, as the consent page shows it. */
export interface DeviceRequest {
  appName: string
  /** Formatted as the device displays it, such as `BCDF-GHJK`. */
  userCode: string
  /** The IP address from which the device made the request. */
  ipAddress: string
  /** Whether the device would keep its access after the user signs out. */
  offline: boolean
  access: 'allowed' | 'forbidden' | 'second-factor'
}

/** An app's access that outlives sign-out. The times are ISO 8601. */
export interface OfflineGrant {
  id: string
  appName: string
  createdAt: string
  lastUsedAt: string
}

/** The provider's part of `ApiRoutes`. The device routes fail with `not-found` for a wrong, used or expired code. */
export interface OidcApiRoutes {
  'POST /oidc/device/lookup': { body: { userCode: string }; response: DeviceRequest }
  'POST /oidc/device/approve': { body: { userCode: string } }
  'POST /oidc/device/deny': { body: { userCode: string } }
  'GET /account/offline-grants': { response: { grants: OfflineGrant[] } }
  'POST /account/offline-grants/revoke': { body: { id: string } }
}
