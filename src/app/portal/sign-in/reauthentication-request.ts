// The OIDC provider opens the sign-in page with `reauthenticate=1` if an app requires a new sign-in.
import { PROVIDER_FAILURE_COOKIE } from '@/shared/portal/api.ts'

const PARAMETER = 'reauthenticate'
/** The value of `PARAMETER` in the URL that an SSO callback redirects to. */
const SSO_RETURN_VALUE = 'sso'

const getParameter = () => new URLSearchParams(location.search).get(PARAMETER)

/** Whether the page's URL requests a new sign-in. */
export const isReauthenticationRequested = () => getParameter() !== null

/** Whether the requested sign-in is still due. Call it before the form deletes an SSO callback's failure cookie. */
export const isReauthenticationPending = () =>
  getParameter() === SSO_RETURN_VALUE
    ? document.cookie.includes(`${PROVIDER_FAILURE_COOKIE}=`)
    : isReauthenticationRequested()

/** Returns the query string and fragment with which an SSO callback reopens this page. */
export const getSsoReturnQuery = () =>
  location.search.replace(`&${PARAMETER}=1`, `&${PARAMETER}=${SSO_RETURN_VALUE}`) + location.hash
