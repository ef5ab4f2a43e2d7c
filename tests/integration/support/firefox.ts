import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import WebSocket from 'ws'

/** An unreachable proxy blocks all network access. Loopback bypasses it. */
const PREFERENCES = {
  'webgl.force-enabled': true,
  'network.proxy.type': 1,
  'network.proxy.socks': '127.0.0.1',
  'network.proxy.socks_port': 9,
  'network.proxy.socks_remote_dns': true,
  'network.proxy.failover_direct': false,
}

/** Starts Firefox ESR with one tab of size `viewport`, over WebDriver BiDi. It uses Xvfb: headless, it has no WebGL. */
export async function startFirefox(viewport) {
  for (const program of ['firefox-esr', 'xvfb-run'])
    if (spawnSync(program, ['--help']).error)
      throw new Error(`${program} is missing: apt-get install firefox-esr xvfb xauth libgl1-mesa-dri`)

  const profileDirectory = mkdtempSync(join(tmpdir(), 'foyer-firefox-'))
  const lines = Object.entries(PREFERENCES).map((pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});`)
  writeFileSync(join(profileDirectory, 'user.js'), lines.join('\n'))
  const firefox = spawn(
    'xvfb-run',
    ['-a', 'firefox-esr', '--profile', profileDirectory, '--remote-debugging-port', '0'],
    { detached: true },
  )
  const socketUrl = await new Promise((resolve, reject) => {
    firefox.on('close', () => reject(new Error('Firefox exited before its WebDriver port opened.')))
    for (const stream of [firefox.stdout, firefox.stderr])
      stream.on('data', (text) => /listening on (ws:\S+)/.test(text) && resolve(/ws:\S+/.exec(text)[0]))
  })

  const socket = new WebSocket(`${socketUrl}/session`)
  await once(socket, 'open')
  socket.on('message', (text) => socket.emit(`response ${JSON.parse(text).id}`, JSON.parse(text)))
  let requestId = 0
  async function sendCommand(method, params) {
    socket.send(JSON.stringify({ id: ++requestId, method, params }))
    const [{ result, message }] = await once(socket, `response ${requestId}`)
    if (!result) throw new Error(message)
    return result
  }

  await sendCommand('session.new', { capabilities: {} })
  const [{ context }] = (await sendCommand('browsingContext.getTree', {})).contexts
  await sendCommand('browsingContext.setViewport', { context, viewport })
  return {
    goto: (url) => sendCommand('browsingContext.navigate', { context, url, wait: 'complete' }),
    evaluate: async (expression) =>
      (await sendCommand('script.evaluate', { expression, target: { context }, awaitPromise: true })).result
        .value,
    captureScreenshot: async () =>
      Buffer.from((await sendCommand('browsingContext.captureScreenshot', { context })).data, 'base64'),
    async stop() {
      socket.terminate()
      process.kill(-firefox.pid)
      await once(firefox, 'close')
      rmSync(profileDirectory, { recursive: true, force: true, maxRetries: 5 })
    },
  }
}
