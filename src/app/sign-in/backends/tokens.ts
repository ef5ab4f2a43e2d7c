import type { User } from '@/shared/sign-in.ts'

export interface Tokens {
  access: string
  refresh?: string
  user: User
  /** If true, the tokens are stored in `localStorage`; otherwise in `sessionStorage`. */
  lasting: boolean
}

interface TokenStoreOptions<Stored> {
  /** Identifies the issuer and audience. It is part of the storage key, which separates sites on one origin. */
  scope: unknown[]
  /** Returns new tokens, or undefined if the session has ended. Throws if it cannot determine which. */
  renew(expired: Stored): Promise<Stored | undefined>
  /** Default: `fetch`. */
  send?(request: Request): Promise<Response>
}

/** Creates a store for a session's bearer tokens, with a `fetch` that sends them and renews them on HTTP 401. */
export function keepTokens<Stored extends Tokens>({ scope, renew, send = fetch }: TokenStoreOptions<Stored>) {
  const storageKey = `foyer.tokens ${scope.join(' ')}`
  /** Used where web storage is blocked. */
  let inMemoryTokens: Stored | undefined
  let pendingRenewal: Promise<Stored | undefined> | undefined

  function readTokens(): Stored | undefined {
    try {
      return JSON.parse(sessionStorage.getItem(storageKey) ?? localStorage.getItem(storageKey) ?? '')
    } catch {
      return inMemoryTokens
    }
  }

  /** Stores `tokens`. Without an argument, deletes the stored ones. */
  function writeTokens(tokens?: Stored) {
    try {
      inMemoryTokens = undefined
      const target = tokens && (tokens.lasting ? localStorage : sessionStorage)
      // Overwritten in place, so that another tab never reads a missing value during a renewal.
      for (const storage of [sessionStorage, localStorage])
        if (storage === target) storage.setItem(storageKey, JSON.stringify(tokens))
        else storage.removeItem(storageKey)
    } catch {
      inMemoryTokens = tokens
    }
  }

  /** A refresh token may be single-use, so concurrent requests share one renewal. */
  async function renewOnce(expired: Stored) {
    const isStillStored = () => readTokens()?.access === expired.access
    if (!isStillStored()) return readTokens()
    const renewed = await (pendingRenewal ??= renew(expired).finally(() => (pendingRenewal = undefined)))
    // A sign-out during the renewal takes precedence.
    if (isStillStored()) writeTokens(renewed)
    return readTokens()
  }

  /** Renews `expired` under a lock, because tabs share `localStorage`. Insecure contexts have no Web Locks. */
  const replaceTokens = async (expired: Stored) =>
    navigator.locks?.request(storageKey, () => renewOnce(expired)) ?? renewOnce(expired)

  function sendWithTokens(request: Request, tokens?: Stored) {
    const copy = request.clone()
    if (tokens) copy.headers.set('authorization', `Bearer ${tokens.access}`)
    return send(copy)
  }

  async function fetchWithRenewal(request: Request) {
    const tokens = readTokens()
    const response = await sendWithTokens(request, tokens)
    const renewed = response.status === 401 && tokens && (await replaceTokens(tokens))
    if (!renewed) return response
    const retryResponse = await sendWithTokens(request, renewed)
    if (retryResponse.status === 401) writeTokens()
    return retryResponse
  }

  return { read: readTokens, write: writeTokens, replace: replaceTokens, fetch: fetchWithRenewal }
}
