import { WebSocketServer } from 'ws'
import { listen } from '../../support/listen.ts'

/** Starts an upstream app that echoes each request and WebSocket message as JSON. `requestedUrls` lists the requests. */
export async function startEchoApp(name) {
  const requestedUrls = []
  const formatEcho = ({ url, headers }, fields) => JSON.stringify({ app: name, url, headers, ...fields })
  const { server, port } = await listen(async (request, response) => {
    requestedUrls.push(request.url)
    const byteCount = Buffer.concat(await request.toArray()).length
    response.writeHead(200, { 'content-type': 'text/plain', 'cache-control': 'no-store' })
    response.end(formatEcho(request, { byteCount }))
  })
  new WebSocketServer({ server }).on('connection', (socket, request) =>
    socket.on('message', (message) => socket.send(formatEcho(request, { message: `${message}` }))),
  )
  return { port, requestedUrls, stop: () => server.close().closeAllConnections() }
}
