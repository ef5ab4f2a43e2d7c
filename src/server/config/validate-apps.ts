import * as v from 'valibot'
import type { App } from './apps.ts'
import { normalizePathSegments } from './normalize-path.ts'
import { validateOidcClient } from './oidc.ts'

interface AppsConfig {
  url?: string
  apps: App[]
}

/** Creates a check that rejects an app whose URL is a duplicate, or that conflicts with the rest of the config. */
export const createAppsValidator = <Config extends AppsConfig>() =>
  v.rawCheck<Config>(({ dataset, addIssue }) => {
    if (!dataset.typed || dataset.issues) return
    const config = dataset.value
    const ownerByUrl = new Map(config.url ? [[normalizeUrl(config.url), 'the portal itself']] : [])
    config.apps.forEach((app, index) => {
      const owner = ownerByUrl.get(normalizeUrl(app.url))
      ownerByUrl.set(normalizeUrl(app.url), `"${app.name}"`)
      const reportIssue = (key: keyof App, message: string | undefined) =>
        message &&
        addIssue({ message, path: [createPathItem('apps'), createPathItem(index), createPathItem(key)] })
      if (owner) reportIssue('url', `is already the URL of ${owner}`)
      // An OIDC client needs no cookie.
      else if (!app.oidc && config.url?.startsWith('https:') && !app.url.startsWith('https:'))
        reportIssue(
          'url',
          'must start with https://, because the portal does. Over HTTP its cookie would be exposed.',
        )
      reportIssue('publicPaths', validatePublicPaths(app))
      reportIssue('oidc', validateOidcClient(app, config.apps))
    })
  })

const createPathItem = (key: string | number) =>
  ({ type: 'unknown', origin: 'value', input: undefined, key, value: undefined }) as const

/** Returns the same string for URLs that a server might not distinguish. */
function normalizeUrl(url: string): string {
  const { origin, pathname } = new URL(url)
  return `${origin}/${normalizePathSegments(pathname)?.join('/')}`
}

/** Returns an error message if a public path is outside the app's own path, where it would never match. */
function validatePublicPaths({ url, publicPaths }: App): string | undefined {
  const appPath = new URL(url).pathname.replace(/\/?$/, '/')
  const path = publicPaths.find((path) => !path.startsWith(appPath))
  return (
    path && `has ${path}, which is outside the app's path. Write the whole path, starting with ${appPath}`
  )
}
