// Startup time, idle memory and the duration of every command, on an empty portal and on a large one. Needs PostgreSQL.
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { ADMIN, getResidentMegabytes, startPortal } from '../server/support/portal.ts'
import { startPostgres } from '../server/support/postgres.ts'
import { median } from './median.ts'

/** The number of users, of sessions and of audit events in the large portal. */
const LARGE_ROW_COUNT = 100_000

const fillPortal = (dataDirectory) =>
  execFileSync(process.execPath, [
    join(import.meta.dirname, 'fill-portal.ts'),
    dataDirectory,
    LARGE_ROW_COUNT,
  ])

/** Returns the median duration of `runOnce` in milliseconds. `before` runs before each round, untimed. */
async function measureDuration(runOnce, { roundCount = 3, before } = {}) {
  const durations = []
  for (let round = 0; round < roundCount; round++) {
    await before?.()
    const startTime = performance.now()
    await runOnce(round)
    durations.push(performance.now() - startTime)
  }
  return Math.round(median(durations))
}

const results = {}

async function measurePortal(portal, column) {
  const recordResult = (row, value) => (results[row] = { ...results[row], [column]: value })
  const measureCommand = async (row, getArgs, getEnv) =>
    recordResult(
      `${row}, ms`,
      await measureDuration((round) => portal.command(getArgs(round), getEnv?.(round))),
    )

  recordResult(
    'node, doing nothing, ms',
    await measureDuration(() => execFileSync(process.execPath, ['-e', ''])),
  )
  recordResult('start, ms', await measureDuration(() => portal.start(), { before: () => portal.halt() }))
  await sleep(500)
  recordResult('idle memory, MB', getResidentMegabytes(portal.pid))
  await measureCommand('--version', () => ['--version'])
  await measureCommand(
    'init',
    () => ['init'],
    (round) => ({ FOYER_CONFIG: `${column}-${round}.yaml` }),
  )
  await measureCommand('check', () => ['check'])
  await measureCommand('user add', (round) => ['user', 'add', `${round}-${Date.now()}@example.com`])
  await measureCommand('user reset', () => ['user', 'reset', ADMIN.email])
  await measureCommand('user list', () => ['user', 'list'])
  await measureCommand('backup', (round) => ['backup', `${column}-${round}`])
  recordResult('stop, ms', await measureDuration(() => portal.halt(), { roundCount: 1 }))
  return recordResult
}

const postgres = await startPostgres()
try {
  for (const size of ['empty', 'large']) {
    const portal = await startPortal()
    try {
      await portal.halt()
      if (size === 'large') fillPortal(portal.env.FOYER_DATA)
      const recordResult = await measurePortal(portal, `SQLite, ${size}`)
      const FOYER_SECRET = readFileSync(join(portal.env.FOYER_DATA, 'secret'), 'utf8')
      const target = { ...(await postgres.createDatabase()), FOYER_SECRET }
      recordResult(
        'move-to-postgres, ms',
        await measureDuration(() => portal.command(['move-to-postgres'], target), { roundCount: 1 }),
      )
      await portal.start(target)
      await measurePortal(portal, `PostgreSQL, ${size}`)
    } finally {
      await portal.stop()
    }
  }
} finally {
  await postgres.stop()
}
console.log(`Large is ${LARGE_ROW_COUNT.toLocaleString('en')} each of users, sessions and audit events.`)
console.table(results)
