#!/usr/bin/env node
import { readFileSync } from 'node:fs'
import { ConfigError } from '../config/config-error.ts'
import { exitWithError } from './cli/exit.ts'
import { resolvePackagePath } from './package-path.ts'
import { configureOutboundProxy } from './runtime/outbound-proxy.ts'
import { loadSecretFiles } from './runtime/secret-files.ts'

interface Command {
  summary: string
  /** What `--help` prints. A command without it handles `--help` itself. */
  help?: { args?: string; description: string }
  /** A dynamic import, so that each command loads only the modules that it needs. */
  load(): Promise<{ runCommand(args: string[]): Promise<void> }>
}

const HELP_OPTIONS = ['--help', '-h']

const COMMANDS: Record<string, Command> = {
  serve: {
    summary: 'Serve the portal (the default)',
    help: {
      description: `Serves the portal on HOST and PORT (127.0.0.1 and 3000), and metrics on METRICS_PORT if it is set.
SIGHUP reloads the config. SIGTERM and SIGINT stop it after the requests in flight.`,
    },
    load: () => import('./cli/serve.ts'),
  },
  init: {
    summary: 'Write a starter foyer.yaml',
    help: { description: 'Writes a starter config to FOYER_CONFIG. It never overwrites a file.' },
    load: () => import('./cli/init.ts'),
  },
  user: { summary: 'List, add, edit, import or unlock users', load: () => import('./cli/user.ts') },
  check: {
    summary: 'Test the config, database, secret, directory, mail and SSO providers',
    help: {
      description: `Tests the config, the database, the secret, each directory server, the mail server and each SSO provider.
It prints one line per check, sends no mail, and exits with 1 if a check fails.`,
    },
    load: () => import('./cli/check.ts'),
  },
  backup: {
    summary: 'Copy the database and the secret to a new directory',
    help: {
      args: 'DIRECTORY',
      description: `Copies the database and the secret to DIRECTORY, which must not exist. The portal may be running.
Sessions and pending links are omitted. With DATABASE_URL, it needs pg_dump.`,
    },
    load: () => import('./cli/backup.ts'),
  },
  'move-to-postgres': {
    summary: 'Copy the SQLite database to DATABASE_URL',
    help: {
      description: `Copies the SQLite database in FOYER_DATA to the empty PostgreSQL database at DATABASE_URL.
Stop the portal first, and set FOYER_SECRET to its secret.`,
    },
    load: () => import('./cli/move-to-postgres.ts'),
  },
  'reset-secret': {
    summary: 'Adopt a new secret after the original was lost',
    help: {
      args: '[--yes]',
      description: `Makes the database use the current secret. This signs everyone out, and removes every authenticator app and
recovery code. Stop every instance first. Without --yes, it only reports how many users are affected.`,
    },
    load: () => import('./cli/reset-secret.ts'),
  },
}

const ENVIRONMENT_HELP = `Environment:
  FOYER_CONFIG      The config file (foyer.yaml)
  FOYER_DATA        The directory of the SQLite database and the secret (data)
  DATABASE_URL      A PostgreSQL database to use instead
  FOYER_SECRET      The secret, instead of the file in FOYER_DATA
  NAME_FILE         A file with the value of the secret variable NAME`

const USAGE = [
  'Usage: foyer [command]',
  '',
  ...Object.entries(COMMANDS).map(([name, { summary }]) => `  ${name.padEnd(18)}${summary}`),
  `  ${'--version'.padEnd(18)}Print the version`,
  '',
  'Run "foyer COMMAND --help" for details.',
].join('\n')

async function main([name = 'serve', ...args]: string[]): Promise<void> {
  if (name === 'help' && args[0] && args[0] !== 'help') return main([args[0], '--help'])
  if (name === 'help' || HELP_OPTIONS.includes(name)) return console.log(USAGE)
  if (['--version', '-v'].includes(name))
    return console.log(JSON.parse(readFileSync(resolvePackagePath('package.json'), 'utf8')).version)
  const command = Object.hasOwn(COMMANDS, name) && COMMANDS[name]
  if (!command) throw new ConfigError(`Unknown command "${name}".\n\n${USAGE}`)
  if (command.help && args.some((arg) => HELP_OPTIONS.includes(arg))) {
    const synopsis = `foyer ${name} ${command.help.args ?? ''}`.trim()
    return console.log(`Usage: ${synopsis}\n\n${command.help.description}\n\n${ENVIRONMENT_HELP}`)
  }
  loadSecretFiles(process.env)
  await configureOutboundProxy(process.env)
  const { runCommand } = await command.load()
  await runCommand(args)
}

main(process.argv.slice(2)).catch(exitWithError)
