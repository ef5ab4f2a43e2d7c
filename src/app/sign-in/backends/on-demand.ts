import { showLoadError } from '@/app/load-errors.ts'
import type { Failure } from '@/shared/sign-in.ts'
import { BackendError, type Backend } from './backend.ts'

const UNREACHABLE: Failure = { kind: 'failure', code: 'unreachable' }

type Method = (...args: unknown[]) => Promise<unknown>

/**
 * Returns a proxy that loads a backend on first use, which keeps its code out of the first load. Whatever the
 * backend throws, such as a network error, is converted to the result that `Backend` specifies.
 * @param methodNames The optional sign-in methods that the backend implements.
 * @param load Imports and creates the backend. It is called again after a failure.
 */
export function onDemand(methodNames: (keyof Backend)[], load: () => Promise<Backend>): Backend {
  let loading: Promise<Backend> | undefined

  const loadBackend = () =>
    (loading ??= load().catch(async (cause: unknown) => {
      loading = undefined
      throw new BackendError(await showLoadError(), { cause })
    }))

  const createProxy =
    (name: keyof Backend, onFailure: (failure: Failure) => unknown): Method =>
    async (...args) => {
      try {
        return await ((await loadBackend())[name] as Method)(...args)
      } catch (error) {
        console.warn(error)
        return onFailure(error instanceof BackendError ? error.failure : UNREACHABLE)
      }
    }

  return {
    currentUser: createProxy('currentUser', (failure) => Promise.reject(new BackendError(failure))),
    signOut: createProxy('signOut', () => false),
    fetch: async (request) => (await loadBackend()).fetch?.(request) ?? fetch(request),
    ...Object.fromEntries(methodNames.map((name) => [name, createProxy(name, (failure) => failure)])),
  } as Backend
}
