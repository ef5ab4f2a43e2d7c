import { existsSync, readFileSync } from 'node:fs'
import type { RequestListener } from 'node:http'
import { join } from 'node:path'
import { ConfigError } from '../../config/config-error.ts'
import type { ContentSecurityPolicy } from '../http/headers.ts'

/** The source of the Vue app: a production build, or Vite's development server. */
export interface Frontend {
  /** Returns index.html, before the config is inlined. */
  getTemplate(): string | Promise<string>
  /** The directory of the built files. */
  buildDirectory?: string
  /** The paths of the app's routes. If undefined, every path is assumed to be one. */
  routePatterns?: RegExp[]
  /** Directives that replace those of the strict content security policy. */
  policyOverrides?: ContentSecurityPolicy
  /** Returns a listener that receives each request first, and passes those that it does not handle to `next`. */
  wrapListener?(next: RequestListener): RequestListener
  close?(): Promise<void>
}

/**
 * @param routeManifestPath The file that `createRouteManifestPlugin` wrote.
 * @throws {ConfigError} If the app has not been built.
 */
export function loadBuiltFrontend(buildDirectory: string, routeManifestPath?: string): Frontend {
  const template = readBuildFile(join(buildDirectory, 'index.html'))
  const patterns: string[] | null = routeManifestPath ? JSON.parse(readBuildFile(routeManifestPath)) : null
  return {
    buildDirectory,
    getTemplate: () => template,
    routePatterns: patterns?.map((source) => new RegExp(source, 'i')),
  }
}

function readBuildFile(path: string) {
  if (!existsSync(path)) throw new ConfigError(`${path} is missing. Run "npm run build" first.`)
  return readFileSync(path, 'utf8')
}
