import type { User } from './user.ts'

const CJK = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]`
/** A word is a run of letters and digits. CJK names have no spaces, so each CJK character also starts a word. */
const WORD_START = new RegExp(String.raw`(?<![\p{L}\p{N}])[\p{L}\p{N}]|${CJK}`, 'gu')
const CJK_SEPARATOR = new RegExp(`(?<=${CJK})[ ·・](?=${CJK})`, 'gu')
const WORD = /[\p{L}\p{N}]+/gu
const APOSTROPHE = /['’‘`ʼʻ]/g
const MAX_TERM_LENGTH = 254
const MAX_SEARCH_WORD_COUNT = 8

/** Letters that Unicode does not decompose, as they are typed on a keyboard that lacks them. */
const FOLDED_LETTERS: Record<string, string> = {
  ...{ ł: 'l', ø: 'o', đ: 'd', ð: 'd', ħ: 'h', ı: 'i', ŧ: 't', ŋ: 'n', ə: 'e', ς: 'σ' },
  ...{ ß: 'ss', æ: 'ae', œ: 'oe', þ: 'th' },
}
/** The second common spelling of a letter, as in `Mueller` for `Müller`. */
const DIGRAPHS: Record<string, string> = { ä: 'ae', ö: 'oe', ü: 'ue', ø: 'oe', å: 'aa', đ: 'dj' }

const replaceLetters = (text: string, replacements: Record<string, string>) =>
  text.replace(/\P{ASCII}/gu, (letter) => replacements[letter] ?? letter)

/** Removes case, diacritics and redundant whitespace from `text`, so that `lukasz` matches `Łukasz`. */
export const foldForSearch = (text: string) =>
  replaceLetters(text.normalize('NFKD').replace(/\p{M}/gu, '').normalize('NFC').toLowerCase(), FOLDED_LETTERS)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .slice(0, MAX_TERM_LENGTH)
    .toWellFormed()

/** Returns each suffix of the folded `text` that starts at a word. `O'Brien` gives `obrien` and `brien`. */
function listWordSuffixes(text: string): string[] {
  const folded = foldForSearch(text).replace(CJK_SEPARATOR, '')
  return Array.from(folded.matchAll(WORD_START), ({ index }) => folded.slice(index).replace(APOSTROPHE, ''))
}

/** Returns the distinct terms by whose prefixes a search finds a user. */
export function getSearchTerms({ name, email, username = '', groups }: User): string[] {
  const spellings = new Set([name, replaceLetters(name.normalize('NFC').toLowerCase(), DIGRAPHS)])
  // Only the first component of a distinguished name identifies the group.
  const groupNames = groups.map((group) => group.replace(/^\w+=([^,]*),.*/s, '$1'))
  const terms = [...spellings, username, ...groupNames].flatMap(listWordSuffixes)
  // A search word has no space, so the rest of a suffix could never match.
  const words = [...terms.map((term) => term.replace(/ .*/, '')), ...listWordSuffixes(email)]
  return [...new Set(words)].filter(Boolean)
}

/** Splits `search` into the prefixes that a user's terms must all match. An email address stays in one piece. */
export function parseSearchWords(search: string): string[] {
  const words = foldForSearch(search)
    .replace(APOSTROPHE, '')
    .split(/[ ,;<>()"]/)
    .flatMap(
      (token) => (token.includes('@') ? token.replace(/^[^\p{L}\p{N}]+/u, '') : token.match(WORD)) || [],
    )
  return [...new Set(words)].slice(0, MAX_SEARCH_WORD_COUNT)
}
