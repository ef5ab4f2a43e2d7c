import { execFile } from 'node:child_process'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { createTempDirectory } from '../../server/support/portal.ts'

export const CONNECTION_COUNT = 16

/** Sends the requests of a file round-robin. They are serialized in advance, so that wrk uses little CPU. */
const LUA_SCRIPT = `
local requests, sent_count = {}, 0
function init(args)
  for request in io.open(args[1]):read("*a"):gmatch(".-\\r\\n\\r\\n") do requests[#requests + 1] = request end
end
function request()
  sent_count = sent_count + 1
  return requests[sent_count % #requests + 1]
end`

/**
 * Returns the responses per second on loopback, for GETs of `path` with each of `headerSets` in turn.
 *
 * @throws If any request fails.
 */
export async function measureRate({ port, path, headerSets = [{}], seconds }) {
  const requests = headerSets.map((headers) => {
    const lines = Object.entries({ Host: 'localhost', ...headers }).map((pair) => `${pair.join(': ')}\r\n`)
    return `GET ${path} HTTP/1.1\r\n${lines.join('')}\r\n`
  })
  const directory = createTempDirectory({ 'script.lua': LUA_SCRIPT, requests: requests.join('') })
  const options = ['-t1', `-c${CONNECTION_COUNT}`, `-d${seconds}s`, '-s', join(directory, 'script.lua')]
  const args = [...options, `http://127.0.0.1:${port}`, '--', join(directory, 'requests')]
  const { stdout } = await promisify(execFile)('wrk', args).finally(() =>
    rmSync(directory, { recursive: true }),
  )
  if (/Non-2xx|Socket errors/.test(stdout)) throw new Error(`Some requests failed:\n${stdout}`)
  return Number(/Requests\/sec:\s*([\d.]+)/.exec(stdout)[1])
}
