/**
 * The tables whose rows grant access until they are revoked or used: sessions, links, challenges and tokens.
 * A backup omits their rows, and a restore deletes them. `verification` exists only in databases of Foyer 0.1.
 */
export const REVOCABLE_TABLES = [
  'session',
  'link',
  'challenge',
  'verification',
  'oidcToken',
  'oidcGrant',
  'accessToken',
]
