import { once } from 'node:events'
import { createServer } from 'node:http'

/** Serves `handler` on a free loopback port. */
export async function listen(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  return {
    server,
    port,
    url: `http://127.0.0.1:${port}`,
    async stop() {
      if (!server.listening) return
      server.close().closeAllConnections()
      await once(server, 'close')
    },
  }
}

/** Returns a free port, for a program that cannot listen on port 0. */
export async function findFreePort() {
  const { port, stop } = await listen()
  await stop()
  return port
}
