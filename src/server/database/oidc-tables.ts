import type { ColumnType, Generated } from 'kysely'

// These equal the types of tables.ts, which imports this file.
type Timestamp = ColumnType<Date | string, Date, Date>
type Flag = ColumnType<boolean | number, boolean, boolean>

/** The tables of the OpenID Connect provider. */
export interface OidcTables {
  /** One authorization of an app. Deleting the row revokes all of its codes and tokens. */
  oidcGrant: {
    id: string
    userId: string
    clientId: string
    /** The session that authorized it. Only an `offline` grant is valid without that session. */
    sessionId: string
    offline: Flag
    /** Whether that session had a second factor. */
    secondFactor: Flag
    createdAt: Timestamp
    /** When the latest refresh token was issued; null until the code is redeemed. */
    lastUsedAt: Timestamp | null
    expiresAt: Timestamp
  }

  /** An authorization code, device code, access token or refresh token. */
  oidcToken: {
    /** The hash of the token. */
    key: string
    kind: string
    /** Null for a device code that has not been approved. */
    grantId: string | null
    /** Set while a device code waits for the user's decision. */
    userCode: string | null
    /** JSON. */
    payload: string
    consumedAt: Timestamp | null
    expiresAt: Timestamp
  }

  /** A sign-in to an app. It outlives its session and its user until the back-channel logout is delivered. */
  oidcSession: {
    /** The `sid` claim. */
    id: string
    userId: string
    clientId: string
    /** Null once access has ended. */
    sessionId: string | null
    /** The time of the next logout attempt; null until access has ended. */
    logoutAt: Timestamp | null
    attemptCount: Generated<number>
    expiresAt: Timestamp
  }

  /** A queue of users whose access may have ended. Triggers on `user` and `session` fill it. */
  oidcRecheck: { userId: string }

  /** A signing key. */
  oidcKey: {
    /** Consecutive, so that instances that generate a key concurrently store only one. */
    id: number
    /** An encrypted private JWK. */
    encryptedKey: string
    /** When it starts to sign. It is published from its creation. */
    activatesAt: Timestamp
    /** When it is no longer published; null until it has a successor. */
    expiresAt: Timestamp | null
  }
}
