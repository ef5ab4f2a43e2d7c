import { readFileSync } from 'node:fs'
import { parse, stringify } from 'yaml'

/** Returns the first `language` code block under `heading` in docs/`page`, so that tests run what readers copy. */
export function readDocsCodeBlock(page, heading, language) {
  const text = readFileSync(`docs/${page}`, 'utf8')
  const block = new RegExp(`^#+ ${heading}$.*?^\`\`\`${language}\n(.*?)^\`\`\``, 'ms').exec(text)?.[1]
  if (!block) throw new Error(`docs/${page} has no ${language} code block under "${heading}"`)
  return block
}

/** Returns the YAML of the recipe under `heading` in docs/backends.md, with `overrides` applied. */
export const readRecipe = (heading, overrides) =>
  stringify({
    backend: { ...parse(readDocsCodeBlock('backends.md', heading, 'yaml')).backend, ...overrides },
  })
