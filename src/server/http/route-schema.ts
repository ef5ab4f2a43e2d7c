import * as v from 'valibot'
import type { ApiBody, ApiRoute } from '../../shared/portal/api.ts'

/** For `satisfies`: a schema whose output has the type that `ApiRoutes` declares for the body of `Route`. */
export type BodySchema<Route extends ApiRoute> = v.GenericSchema<unknown, ApiBody<Route>>

/** The id of a session or a passkey, as the account overview lists it. */
export const rowIdSchema = v.pipe(v.string(), v.regex(/^[\w-]{1,64}$/))
