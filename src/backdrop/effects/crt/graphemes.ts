/** A base character with its combining marks, a flag, or an emoji sequence. Much faster than `Intl.Segmenter`. */
const GRAPHEME_PATTERN = /\p{RI}{2}|\P{M}(?:[\p{M}\p{Emoji_Modifier}]|\u200d\p{Extended_Pictographic})*/gu

const WIDE_PATTERN = /[\p{sc=Han}\p{sc=Hangul}\p{Emoji_Presentation}\u3001-\u33ff\uff01-\uff60\uffe0-\uffe6]/u

/** Splits `text` into grapheme clusters. */
export const splitGraphemes = (text: string): string[] => text.match(GRAPHEME_PATTERN) ?? []

/** Returns whether `grapheme` occupies two cells. */
export const isWide = (grapheme: string) => grapheme > '~' && WIDE_PATTERN.test(grapheme)

/** Trims `text` and replaces each run of whitespace or control characters with one space. */
export const collapseWhitespace = (text: string) => text.replace(/[\s\p{Cc}]+/gu, ' ').trim()
