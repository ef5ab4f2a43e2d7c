import { request as sendRequest } from 'node:http'
import { listen } from '../../support/listen.ts'

/**
 * Starts a reverse proxy that sends each request to the next of its `upstreamPorts`, which the caller fills.
 * `requestCounts` maps each port to the number of requests that it has received.
 */
export async function startRoundRobinProxy() {
  const upstreamPorts = []
  const requestCounts = {}
  let requestIndex = 0
  const listener = await listen((request, response) => {
    const port = upstreamPorts[requestIndex++ % upstreamPorts.length]
    requestCounts[port] = (requestCounts[port] ?? 0) + 1
    const headers = { ...request.headers, 'x-forwarded-for': request.socket.remoteAddress }
    const options = { host: '127.0.0.1', port, method: request.method, path: request.url, headers }
    const upstreamRequest = sendRequest({ ...options, agent: false }, (upstreamResponse) =>
      upstreamResponse.pipe(response.writeHead(upstreamResponse.statusCode, upstreamResponse.headers)),
    )
    request.pipe(upstreamRequest).on('error', () => response.destroy())
  })
  return { ...listener, upstreamPorts, requestCounts }
}
