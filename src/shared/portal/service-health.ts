/** The last probe of one external service that the config names. */
export interface ServiceHealth {
  kind: 'directory' | 'mail' | 'provider'
  /** A directory server's URL, the mail server's `host:port`, or a provider's `id`. */
  name: string
  /** `checking` until the first probe ends. */
  status: 'ok' | 'failed' | 'checking'
  /** The cause, if `status` is `failed`. */
  error?: string
  /** When the probe ended, in ISO 8601. */
  checkedAt?: string
}
