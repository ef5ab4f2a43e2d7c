import { format } from 'node:util'
import { vi } from 'vitest'

/** Calls a CLI module's `runCommand` in this process, with `env` as the environment, and returns what it printed. */
export async function captureCommand(runCommand, args, env) {
  for (const [name, value] of Object.entries({ DATABASE_URL: undefined, FOYER_SECRET: undefined, ...env }))
    vi.stubEnv(name, value)
  const log = vi.spyOn(console, 'log').mockImplementation(() => {})
  try {
    await runCommand(args)
    return log.mock.calls.map((line) => format(...line)).join('\n')
  } finally {
    log.mockRestore()
    vi.unstubAllEnvs()
  }
}
