import type { AppAccess, AppAccessReason } from '../../shared/portal/apps.ts'
import type { App } from '../config/apps.ts'
import { normalizePathSegments } from '../config/normalize-path.ts'
import { createGroupMatcher, isInAnyGroup } from '../users/groups.ts'
import type { User } from '../users/user.ts'

export interface AppMatch {
  /** The app with the longest path that is a literal prefix of the URL. */
  app: App
  /** `app`, and every app that a server which normalizes paths could route the URL to. */
  candidates: App[]
}

/**
 * @param origin `scheme://host:port`.
 * @param requestTarget The path and query, exactly as the client sent them.
 */
export type AppMatcher = (origin: string, requestTarget: string) => AppMatch | undefined

/** A root node for each origin, and a child for each normalized segment of an app's path. */
interface TrieNode {
  app?: App
  /** The literal path of `app`, with a trailing slash. */
  pathPrefix?: string
  children: Map<string, TrieNode>
}

const ORIGIN_PATTERN = /^https?:\/\/([\w.-]+|\[[\da-f:]+\])(:\d+)?$/i

/** Creates a matcher whose cost depends on the URL's length, and not on the number of `apps`. */
export function createAppMatcher(apps: App[]): AppMatcher {
  const roots = new Map<string, TrieNode>()
  const createNode = (): TrieNode => ({ children: new Map() })
  for (const app of apps) {
    const { origin, pathname } = new URL(app.url)
    let node = roots.getOrInsertComputed(origin, createNode)
    for (const segment of normalizePathSegments(pathname) ?? [])
      node = node.children.getOrInsertComputed(segment, createNode)
    node.app = app
    node.pathPrefix = pathname.replace(/\/?$/, '/')
  }

  return (origin, requestTarget) => {
    const root = roots.get(origin) ?? roots.get(normalizeOrigin(origin))
    if (!root || !requestTarget.startsWith('/')) return undefined
    // No interpretation of a path can escape an app that owns the whole origin.
    if (root.app && !root.children.size) return { app: root.app, candidates: [root.app] }
    return matchPath(root, requestTarget.split('?', 1)[0] ?? '')
  }
}

function matchPath(root: TrieNode, path: string): AppMatch | undefined {
  const segments = normalizePathSegments(path)
  if (!segments) return undefined
  let match: AppMatch | undefined
  let node: TrieNode | undefined = root
  for (let depth = 0; node; node = node.children.get(segments[depth++] ?? '')) {
    const { app, pathPrefix = '' } = node
    if (app && `${path}/`.startsWith(pathPrefix)) match = { app, candidates: [app] }
    else if (app) match?.candidates.push(app)
  }
  return match
}

/** Lowercases, and removes a default port and a trailing dot. Traefik reports a WebSocket's scheme as `wss`. */
function normalizeOrigin(text: string): string {
  const origin = text.replace(/^ws/i, 'http').replace(/\.(?=(:\d+)?$)/, '')
  return (ORIGIN_PATTERN.test(origin) && URL.parse(origin)?.origin) || ''
}

const groupMatchers = new WeakMap<string[], ReturnType<typeof createGroupMatcher>>()

/** Whether the groups of `user` open an app. Admins get no exception. */
export const canAccessApp = (user: Pick<User, 'groups'>, { groups }: App) =>
  !groups || groupMatchers.getOrInsertComputed(groups, createGroupMatcher)(user.groups)

/** A session, or a token that a session has authorized. */
interface AccessSubject {
  user: User
  secondFactor: boolean
}

/** The rule of an app, which the gate, access tokens and the OIDC provider share. */
export function getAppAccess({ user, secondFactor }: AccessSubject, app: App): AppAccess {
  if (!canAccessApp(user, app)) return 'forbidden'
  return app.secondFactor && !secondFactor ? 'second-factor' : 'allowed'
}

/** Applies the rule of every candidate of a match, and returns the strictest result. */
export function getMatchAccess(subject: AccessSubject, { candidates }: AppMatch): AppAccess {
  const results = candidates.map((app) => getAppAccess(subject, app))
  if (results.includes('forbidden')) return 'forbidden'
  return results.includes('second-factor') ? 'second-factor' : 'allowed'
}

/** The portal page for each result of `getAppAccess` that denies. */
export const PAGE_BY_DENIAL = { forbidden: 'not-permitted', 'second-factor': 'step-up' }

/** Returns why the groups of `user` do or do not open `app`. */
export const explainAppAccess = (user: Pick<User, 'groups'>, app: App): AppAccessReason => ({
  name: app.name,
  url: app.url,
  allowed: canAccessApp(user, app),
  requiredGroups: app.groups,
  matchedGroups: app.groups?.filter((group) => isInAnyGroup(user.groups, [group])) ?? [],
  secondFactor: app.secondFactor,
})

/** Whether `requestTarget` is literally under one of the app's `publicPaths`, and no server can resolve it elsewhere. */
export function isPublicPath({ app, candidates }: AppMatch, requestTarget: string): boolean {
  if (!app.publicPaths.length || candidates.length > 1) return false
  const path = requestTarget.split('?', 1)[0] ?? ''
  return (
    app.publicPaths.some((prefix) => `${path}/`.startsWith(prefix)) &&
    normalizePathSegments(path) !== undefined
  )
}
