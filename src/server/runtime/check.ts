/** One diagnostic of `foyer check`. */
export interface Check {
  /** Printed after `ok` or `FAIL`. */
  name: string
  /** Rejects if the check fails. The error's message and its `cause` chain are printed. */
  run(): Promise<unknown>
}
