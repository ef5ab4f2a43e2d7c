import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, onTestFinished, test as baseTest } from 'vitest'
import { startPortal } from '../../server/support/portal.ts'
import { startPostgres } from '../../server/support/postgres.ts'

/* eslint-disable no-empty-pattern -- Vitest reads a fixture's dependencies from this pattern */

/**
 * Vitest's `test`, with two fixtures: `start(options)` runs a built portal until the test ends, and `postgres` is
 * one server for the whole file.
 */
export const test = baseTest.extend({
  postgres: [
    async ({}, use) => {
      const postgres = await startPostgres()
      await use(postgres)
      await postgres.stop()
    },
    { scope: 'file' },
  ],
  async start({}, use) {
    const portals = []
    await use(async (options) => {
      const portal = await startPortal(options)
      portals.push(portal)
      return portal
    })
    await Promise.all(portals.map((portal) => portal.stop()))
  },
})

/** `expect.poll`, with a timeout that suits a loaded machine. */
export const waitUntil = (getValue) => expect.poll(getValue, { timeout: 30_000 })

export const getStatus = async ({ port }, path, init) =>
  (await fetch(`http://localhost:${port}${path}`, init)).status

/** A config with one app, whose access `getGateStatus` checks. */
export const ONE_APP_CONFIG = 'apps: [{ name: Wiki, url: "http://localhost:1" }]'

export const getGateStatus = async (client) =>
  (await client.get('gate/auth-request', { 'x-original-url': 'http://localhost:1/' })).status

/** Returns `url` with the components of `overrides`, such as `{ port }`. */
export const replaceUrlParts = (url, overrides) => Object.assign(new URL(url), overrides).href

export const inviteUser = (admin, email) =>
  admin.post('api/admin/users', { name: 'Guest', email, language: 'en' })

/** Invites users concurrently until stopped. `acknowledged` lists the emails that the portal confirmed. */
export function startInviteLoop(admin, maxCount = 20_000) {
  const acknowledged = []
  let requestCount = 0
  let isStopped = false
  async function runWorker() {
    while (!isStopped && requestCount < maxCount) {
      const email = `guest-${requestCount++}@example.com`
      const response = await inviteUser(admin, email).catch(() => undefined)
      if (response?.ok) acknowledged.push(email)
      else await sleep(20)
    }
  }
  const workers = Array.from({ length: 6 }, runWorker)
  return {
    acknowledged,
    /** Resolves when `count` further invitations are acknowledged. */
    waitForWrites(count) {
      const targetCount = acknowledged.length + count
      return waitUntil(() => acknowledged.length).toBeGreaterThanOrEqual(targetCount)
    },
    async stop() {
      isStopped = true
      await Promise.all(workers)
    },
  }
}

/** Returns every user's email, through the paginated admin API. */
export async function listAllEmails(admin, after) {
  const response = await admin.get(`api/admin/users?${after ? new URLSearchParams({ after }) : ''}`)
  const { items, next } = await response.json()
  return [...items.map(({ email }) => email), ...(next ? await listAllEmails(admin, next) : [])]
}

/**
 * Starts a TCP proxy on loopback, until the test ends. New connections go to its `targetPort`, or hang if that is
 * undefined. `freezeConnections` makes the open ones hang for good, and `closeConnections` closes them.
 */
export async function startTcpProxy(targetPort) {
  const sockets = []
  const server = createServer((client) => {
    sockets.push(client.on('error', () => {}))
    if (!proxy.targetPort) return
    const upstream = connect(proxy.targetPort, '127.0.0.1').on('error', () => client.destroy())
    sockets.push(upstream)
    client.pipe(upstream).pipe(client)
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')

  const proxy = {
    port: server.address().port,
    targetPort,
    freezeConnections: () => sockets.forEach((socket) => socket.unpipe()),
    closeConnections: () => sockets.forEach((socket) => socket.destroy()),
  }
  onTestFinished(() => {
    proxy.closeConnections()
    server.close()
  })
  return proxy
}
