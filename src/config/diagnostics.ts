import type * as v from 'valibot'
import {
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  Lexer,
  Parser,
  Scalar,
  visit,
  type Document,
  type LineCounter,
  type YAMLError,
} from 'yaml'

const MAX_DEPTH = 20
const MAX_ENTRY_COUNT = 5000
const COMMENT_MESSAGE = 'YAML reads an unquoted # as the start of a comment.'
const COLOR_AS_COMMENT_MESSAGE = `${COMMENT_MESSAGE} Put the value in quotes, as in "#3b82f6".`

/** Characters from pasted text or an IME. They make parsing or validation fail with a message about something else. */
const TYPING_ERRORS: [pattern: RegExp, message: string][] = [
  [/^```/m, 'is a Markdown fence (```). Remove it.'],
  [
    /^ *(- +)?([\w-]+:)?\u00a0/m,
    'has a no-break space (U+00A0), as text from a web page can. Type a plain space.',
  ],
  [/^ *(- +)?([\w-]+:)?\u3000/m, 'has a full-width space (U+3000). Type a plain space.'],
  [
    /^ *(- +)?([\w-]+: *\{.*?)?\b[a-zA-Z]+ ?：/m,
    'has a full-width colon "：" (U+FF1A). Type ":" and a space.',
  ],
  [/^ *(- +)?[\w-]+: *[［【｛]/m, 'has a full-width bracket. Type [ ] or { }.'],
]

const AMBIGUOUS_LIST_ITEMS: [pattern: RegExp, advice: string][] = [
  [/\n/, 'It continues on the next line: align the dashes, or add a comma.'],
  [/^(cn|ou|dc)=[^,]*$/i, 'That is part of a distinguished name: put the whole DN in quotes.'],
  [/^[“”‘’„«「]/, 'It starts with a typographic quote: use straight quotes.'],
  [/^(?!cn=).*[,;，；、]/i, 'Write each item on a line of its own, or put this one in quotes.'],
]

/** One error in a config file. */
export interface Diagnostic {
  /** Character offset in the source text. */
  offset: number
  /** Dotted path of the key, such as `brand.accent`. */
  key?: string
  message: string
}

/** A scalar in a mapping or list, with the keys and indexes that lead to it. */
interface ScalarEntry {
  scalar: Scalar
  jsonPath: unknown[]
  start: number
  end: number
}

/**
 * Runs the parser token by token, and stops before nesting overflows the stack or a long list takes minutes.
 * Also fills `lineCounter`.
 */
export function checkSizeLimits(source: string, lineCounter: LineCounter): Diagnostic | undefined {
  lineCounter.addNewLine(0)
  const parser = new Parser(lineCounter.addNewLine)
  for (const lexeme of new Lexer().lex(source)) {
    Array.from(parser.next(lexeme))
    const { offset, stack } = parser
    if (stack.length > MAX_DEPTH) return { offset, message: `is nested more than ${MAX_DEPTH} levels deep` }
    if (stack.some((token) => 'items' in token && token.items.length > MAX_ENTRY_COUNT))
      return { offset, message: `has more than ${MAX_ENTRY_COUNT} entries in one list or section` }
  }
}

/** Finds likely causes in a file that is known to be invalid. In a valid file, these characters are ordinary text. */
export const findTypingErrors = (source: string): Diagnostic[] =>
  TYPING_ERRORS.flatMap(([pattern, message]) => {
    const offset = source.search(pattern)
    return offset < 0 ? [] : { offset, message }
  })

/** Converts a parser error to a diagnostic that names its likely cause. */
export function describeSyntaxError({ code, message, pos: [offset] }: YAMLError, source: string): Diagnostic {
  // In a flow mapping the comment swallows the closing brace, and the parser fails lines later.
  const unquotedColor = /^[^#\n]*[{,] *(\w+): +#[0-9a-f]{3}/im.exec(source)
  if (unquotedColor)
    return { offset: unquotedColor.index, key: unquotedColor[1], message: COLOR_AS_COMMENT_MESSAGE }
  if (code === 'TAB_AS_INDENT') return { offset, message: 'is indented with a tab. YAML needs spaces.' }
  if (code === 'DUPLICATE_KEY')
    return { offset, key: /^[^:\s]*/.exec(source.slice(offset))?.[0], message: 'is written twice' }
  return { offset, message }
}

/** Returns the keys and indexes that lead to the value of a validation issue. */
export const getIssuePath = (issue: v.BaseIssue<unknown>) => issue.path?.map(({ key }) => key) ?? []

/** Converts a validation issue to a diagnostic at the deepest key of its path that `document` contains. */
export function describeIssue(issue: v.BaseIssue<unknown>, document: Document): Diagnostic {
  const jsonPath = getIssuePath(issue)
  let offset = 0
  let node: unknown = document.contents
  for (const key of jsonPath) {
    if (!isCollection(node)) break
    const keyNode = isMap(node)
      ? node.items.find((pair) => String(pair.key) === key)?.key
      : node.get(key, true)
    if (isNode(keyNode)) offset = keyNode.range?.[0] ?? offset
    node = node.get(key, true)
  }
  const message = issue.input === null ? 'has no value. Give it one, or remove the line.' : issue.message
  return { offset, key: jsonPath.join('.'), message }
}

function listPlainScalars(document: Document): ScalarEntry[] {
  const entries: ScalarEntry[] = []
  visit(document, {
    Scalar(role, scalar, ancestors) {
      if (role === 'key' || scalar.type !== Scalar.PLAIN || !scalar.range) return
      const jsonPath = ancestors.flatMap((node, depth): unknown[] => {
        if (isPair(node)) return [isScalar(node.key) ? node.key.value : node.key]
        return isSeq(node) ? [node.items.indexOf(ancestors[depth + 1] ?? scalar)] : []
      })
      entries.push({ scalar, jsonPath, start: scalar.range[0], end: scalar.range[1] })
    },
  })
  return entries
}

const toDiagnostic = ({ start, jsonPath }: ScalarEntry, message: string): Diagnostic => ({
  offset: start,
  key: jsonPath.join('.'),
  message,
})

/** Returns the rest of the line at `offset` if it is a comment with no space after its `#`. */
function matchTightComment(source: string, offset: number): string | undefined {
  const pattern = /[ \t]*#[^\s#].*/y
  pattern.lastIndex = offset
  return pattern.exec(source)?.[0]
}

/** Finds values that are empty because they start with `#`, as in `accent: #3b82f6`. */
export const findValuesParsedAsComments = (document: Document, source: string): Diagnostic[] =>
  listPlainScalars(document)
    .filter(({ scalar, end }) => scalar.value === null && matchTightComment(source, end))
    .map((entry) => toDiagnostic(entry, COLOR_AS_COMMENT_MESSAGE))

/**
 * Finds unquoted list items that were probably meant as several, or as part of one. Such an item matches no
 * group or domain, which would silently disable a policy.
 */
export const findAmbiguousListItems = (document: Document, source: string): Diagnostic[] =>
  listPlainScalars(document).flatMap((entry) => {
    if (typeof entry.jsonPath.at(-1) !== 'number') return []
    const text = source.slice(entry.start, entry.end)
    const [, advice] = AMBIGUOUS_LIST_ITEMS.find(([pattern]) => pattern.test(text)) ?? []
    return advice ? toDiagnostic(entry, `is read as the single item "${entry.scalar}". ${advice}`) : []
  })

/**
 * Finds strings that a `#` may have cut short, as in `name: Acme #1`. One is ambiguous only if it would also be
 * valid with the comment included, so `effect: crt #default` is accepted.
 * @param getInvalidPaths Validates a variant of `document`, and returns the path of each issue.
 */
export function findValuesTruncatedByComments(
  document: Document,
  source: string,
  getInvalidPaths: (variant: Document) => unknown[][],
): Diagnostic[] {
  const variant = document.clone()
  const candidates = listPlainScalars(variant).filter(({ scalar, end }) => {
    const comment = typeof scalar.value === 'string' && matchTightComment(source, end)
    if (comment) scalar.value += comment.trimEnd()
    return comment
  })
  if (!candidates.length) return []

  const invalidKeys = new Set(getInvalidPaths(variant).map((jsonPath) => jsonPath.join('.')))
  return candidates
    .filter(({ jsonPath }) => !invalidKeys.has(jsonPath.join('.')))
    .map((entry) =>
      toDiagnostic(
        entry,
        `${COMMENT_MESSAGE} Write "${entry.scalar}" in quotes, or a space after the # of a comment.`,
      ),
    )
}
