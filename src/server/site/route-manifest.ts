// Build time only: the server bundle does not import this file.
import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseSync, Visitor, type ESTree, type Plugin } from 'vite'
import { createRouterMatcher } from 'vue-router'

/** With `path`, any of these keys makes an object literal a route record. */
const ROUTE_RECORD_KEYS = ['component', 'components', 'children', 'redirect']
/** The app's "not found" route, such as `/:unknown(.*)`. */
const CATCH_ALL_PATH = /^\/:\w+\(\.\*\)\*?$/

/** Emits `routes.json`, from which the server knows whether a URL gets status 200 or 404. */
export function createRouteManifestPlugin(appDirectory: string): Plugin {
  return {
    name: 'foyer:route-manifest',
    generateBundle() {
      const patterns = findRoutePatterns(appDirectory)
      if (!patterns)
        this.warn('A route has a computed path, so URLs that match no route will get status 200.')
      this.emitFile({ type: 'asset', fileName: 'routes.json', source: JSON.stringify(patterns ?? null) })
    },
  }
}

/**
 * Finds the Vue Router route records in the modules under `appDirectory`.
 *
 * @returns The source of a regular expression for each route, or undefined if a path is not a string literal.
 */
export function findRoutePatterns(appDirectory: string): string[] | undefined {
  const paths = globSync('**/*.{ts,js}', { cwd: appDirectory })
    .sort()
    .flatMap((fileName) => findRoutePaths(join(appDirectory, fileName)))
  if (!paths.every((path) => path !== undefined)) return undefined
  const records = [...new Set(paths)]
    .filter((path) => !CATCH_ALL_PATH.test(path))
    .map((path) => ({ path, redirect: '/' }))
  return createRouterMatcher(records, {})
    .getRoutes()
    .map(({ re }) => re.source)
}

/** Returns the absolute path of each route and alias in a module, with undefined for one that is computed. */
function findRoutePaths(modulePath: string): (string | undefined)[] {
  const paths: (string | undefined)[] = []
  const ancestors: { node: ESTree.Node; paths: (string | undefined)[] }[] = []
  new Visitor({
    ObjectExpression(node) {
      const path = findProperty(node, 'path')
      if (!path || !ROUTE_RECORD_KEYS.some((key) => findProperty(node, key))) return
      const alias = findProperty(node, 'alias')
      const aliases = alias?.type === 'ArrayExpression' ? alias.elements : alias ? [alias] : []
      const parentPaths = ancestors.at(-1)?.paths ?? [undefined]
      const ownPaths = [path, ...aliases].flatMap((value) =>
        parentPaths.map((parentPath) => resolvePath(value, parentPath)),
      )
      ancestors.push({ node, paths: ownPaths })
      paths.push(...ownPaths)
    },
    'ObjectExpression:exit'(node) {
      if (ancestors.at(-1)?.node === node) ancestors.pop()
    },
  }).visit(parseSync(modulePath, readFileSync(modulePath, 'utf8')).program)
  return paths
}

function findProperty({ properties }: ESTree.ObjectExpression, name: string) {
  for (const property of properties)
    if (property.type === 'Property' && property.key.type === 'Identifier' && property.key.name === name)
      return property.value
}

function resolvePath(node: ESTree.Node | null, parentPath: string | undefined) {
  if (node?.type !== 'Literal' || typeof node.value !== 'string') return undefined
  if (node.value.startsWith('/')) return node.value
  if (parentPath === undefined) return undefined
  return node.value ? `${parentPath.replace(/\/$/, '')}/${node.value}` : parentPath
}
