// Runs the benchmarks in this directory, one at a time: all of them, or `npm run bench -- gate sign-in`.
// Each prints its own table. Compare figures only within one run, on an otherwise idle machine.
import { execFileSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { cpus } from 'node:os'
import { fileURLToPath } from 'node:url'

const FILE_SUFFIX = '.bench.ts'
const benchmarkNames = readdirSync(new URL('.', import.meta.url)).flatMap((file) =>
  file.endsWith(FILE_SUFFIX) ? file.slice(0, -FILE_SUFFIX.length) : [],
)
const requestedNames = process.argv.length > 2 ? process.argv.slice(2) : benchmarkNames
const unknownName = requestedNames.find((name) => !benchmarkNames.includes(name))
if (unknownName)
  throw new Error(`Unknown benchmark "${unknownName}". The benchmarks are: ${benchmarkNames.join(', ')}.`)

console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}`)
for (const name of requestedNames) {
  console.log(`\n${name}`)
  execFileSync(process.execPath, [fileURLToPath(new URL(name + FILE_SUFFIX, import.meta.url))], {
    stdio: 'inherit',
  })
}
