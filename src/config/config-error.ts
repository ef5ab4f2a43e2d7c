/** An error in the config, the environment or a command's arguments. It is printed without a stack trace. */
export class ConfigError extends Error {
  override name = 'ConfigError'
}
