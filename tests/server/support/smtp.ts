import { once } from 'node:events'
import { createServer } from 'node:net'
import { text as readText } from 'node:stream/consumers'
import { SMTPServer } from 'smtp-server'

const formatMailConfig = (port, extraKeys = 'security: none') =>
  `mail: { host: 127.0.0.1, port: ${port}, from: login@example.com, ${extraKeys} }\n`

const decodeQuotedPrintable = (body) =>
  decodeURIComponent(
    body
      .replace(/=\r\n/g, '')
      .replaceAll('%', '%25')
      .replace(/=(?=[\dA-F]{2})/g, '%'),
  )

function getMimePart(rawMessage, contentType) {
  const pattern = new RegExp(`Content-Type: ${contentType};.*?Encoding: (\\S+)\r\n\r\n(.*?)\r\n--`, 's')
  const [, encoding, body] = pattern.exec(rawMessage)
  if (encoding === 'base64') return String(Buffer.from(body, 'base64'))
  return encoding === 'quoted-printable' ? decodeQuotedPrintable(body) : body
}

/**
 * Starts an SMTP server on loopback, which collects messages in `mails`. `options` are passed to smtp-server.
 * `getConfig(extraKeys)` returns the `mail` section of foyer.yaml.
 */
export async function startSmtp(options) {
  const mails = []
  const server = new SMTPServer({
    authOptional: true,
    disableReverseLookup: true,
    disabledCommands: ['STARTTLS'],
    closeTimeout: 100,
    async onData(stream, session, callback) {
      const raw = await readText(stream)
      const text = getMimePart(raw, 'text/plain')
      const [link, token] = /http\S+#(\S+)/.exec(text)
      mails.push({
        to: session.envelope.rcptTo.map(({ address }) => address),
        ehloName: session.hostNameAppearsAs,
        isEncrypted: session.secure,
        user: session.user,
        raw,
        text,
        html: getMimePart(raw, 'text/html'),
        link,
        token,
      })
      callback()
    },
    ...options,
  })
  // A client that rejects the certificate closes the connection, which smtp-server reports as an error.
  server.on('error', () => {})
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.server.address()
  return {
    mails,
    getConfig: (extraKeys) => formatMailConfig(port, extraKeys),
    stop: () => new Promise((resolve) => server.close(resolve)),
  }
}

/** Starts a server that accepts connections and never sends a greeting. */
export async function startSilentSmtp() {
  const sockets = []
  const server = createServer((socket) => sockets.push(socket.on('error', () => {})))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address()
  return {
    sockets,
    getConfig: () => formatMailConfig(port),
    stop() {
      server.close()
      for (const socket of sockets) socket.destroy()
    },
  }
}
