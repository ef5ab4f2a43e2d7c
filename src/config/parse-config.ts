import * as v from 'valibot'
import { LineCounter, parseDocument, type Document } from 'yaml'
import { ConfigError } from './config-error.ts'
import {
  checkSizeLimits,
  describeIssue,
  describeSyntaxError,
  findAmbiguousListItems,
  findTypingErrors,
  findValuesParsedAsComments,
  findValuesTruncatedByComments,
  getIssuePath,
  type Diagnostic,
} from './diagnostics.ts'

const MAX_DIAGNOSTIC_COUNT = 10
const MAX_ALIAS_COUNT = 1000

/** The yaml package ends a line at LF only. With any other line end, a leading comment would swallow the whole file. */
const LINE_END_PATTERN = /\r\n?|[\u0085\u2028\u2029]/g

/**
 * Parses YAML text and validates it against `schema`.
 * @param fileName Prefixes each error.
 * @throws {ConfigError} With one `file:line: key: message` line for each error.
 */
export function parseConfig<Schema extends v.GenericSchema>(
  text: string,
  fileName: string,
  schema: Schema,
): v.InferOutput<Schema> {
  const source = text.replace(LINE_END_PATTERN, '\n')
  const lineCounter = new LineCounter()

  function throwDiagnostics(diagnostics: Diagnostic[]): never {
    const formatLine = ({ offset, key, message }: Diagnostic) =>
      [`${fileName}:${lineCounter.linePos(offset).line}`, key, message].filter(Boolean).join(': ')
    throw new ConfigError(diagnostics.slice(0, MAX_DIAGNOSTIC_COUNT).map(formatLine).join('\n'))
  }

  const sizeError = checkSizeLimits(source, lineCounter)
  if (sizeError) throwDiagnostics([sizeError])

  const document = parseDocument(source, { prettyErrors: false, merge: true, logLevel: 'error' })
  const [syntaxError] = [...document.errors, ...document.warnings]
  if (syntaxError) throwDiagnostics([...findTypingErrors(source), describeSyntaxError(syntaxError, source)])

  const misreadValues = [
    ...findValuesParsedAsComments(document, source),
    ...findAmbiguousListItems(document, source),
  ]
  if (misreadValues.length) throwDiagnostics(misreadValues)

  const result = validateDocument(document, fileName, schema)
  if (!result.success)
    throwDiagnostics([
      ...findTypingErrors(source),
      ...result.issues.map((issue) => describeIssue(issue, document)),
    ])

  const truncatedValues = findValuesTruncatedByComments(
    document,
    source,
    (variant) => validateDocument(variant, fileName, schema).issues?.map(getIssuePath) ?? [],
  )
  if (truncatedValues.length) throwDiagnostics(truncatedValues)
  return result.output
}

/** Validates until no issue is left that `repairValue` can resolve. */
function validateDocument<Schema extends v.GenericSchema>(
  document: Document,
  fileName: string,
  schema: Schema,
) {
  const data = toPlainData(document, fileName)
  for (;;) {
    const result = v.safeParse(schema, data, { abortPipeEarly: true })
    // In reverse, because removing a list item shifts the indexes after it.
    if (!result.issues?.toReversed().filter(repairValue).length) return result
  }
}

function toPlainData(document: Document, fileName: string): unknown {
  try {
    return document.toJS({ maxAliasCount: MAX_ALIAS_COUNT }) ?? {}
  } catch (error) {
    throw new ConfigError(`${fileName}: an alias (*name) cannot be expanded. ${(error as Error).message}`)
  }
}

/**
 * Rewrites, in the parsed data, a value that has only one possible meaning.
 * @returns Whether the data changed.
 */
function repairValue({ path = [] as never, input, expected }: v.BaseIssue<unknown>): boolean {
  const { input: parent, key } = (path.at(-1) ?? {}) as { input?: Record<string, unknown>; key: string }
  if (!parent || !Object.hasOwn(parent, key) || parent[key] !== input) return false

  // An empty section counts as omitted. An empty value inside a section does not: it may be a lost rule.
  if (input === null && (expected === 'Object' || path.length === 1)) {
    if (Array.isArray(parent)) parent.splice(Number(key), 1)
    else Reflect.deleteProperty(parent, key)
    return true
  }

  const value = typeof input === 'string' ? coerceString(input, expected ?? '') : undefined
  if (value === undefined || value === input) return false
  parent[key] = value
  return true
}

/**
 * Converts a quoted number or boolean, or an enum value in the wrong case.
 * @param expected Valibot's description of the type, such as `number` or `("crt" | "clouds")`.
 */
function coerceString(input: string, expected: string): unknown {
  if (expected === 'number') return /^-?\d+(\.\d+)?$/.test(input) ? Number(input) : undefined
  if (expected === 'boolean') return /^(true|false)$/.test(input) ? input === 'true' : undefined
  return expected.match(/(?<=")[\w-]+(?=")/g)?.find((option) => option.toLowerCase() === input.toLowerCase())
}
