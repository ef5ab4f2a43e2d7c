/** Commas and semicolons, including those of Chinese input methods. */
const SEPARATOR_PATTERN = /[,;，；、]/

/** Formats `groups` for display and for editing. */
export const formatGroups = (groups: string[]) => groups.join(', ')

/**
 * Splits `text` into distinct, trimmed group names.
 * @param savedGroups The groups that the user has. One whose name contains `、` or a semicolon is not split here.
 */
export function parseGroups(text: string, savedGroups: string[] = []): string[] {
  const names = text
    .split(',')
    .flatMap((part) => (savedGroups.includes(part.trim()) ? part : part.split(SEPARATOR_PATTERN)))
  return [...new Set(names.map((name) => name.trim()).filter(Boolean))]
}

/** Returns the name after the last separator of `text`, which is the one being typed. */
export const getLastGroup = (text: string) => text.split(SEPARATOR_PATTERN).at(-1)?.trimStart() ?? ''
