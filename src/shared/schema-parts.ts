// Valibot building blocks for foyer.yaml. Each error message follows the key's name, as in `brand.name: is empty`.
import { distance } from 'fastest-levenshtein'
import * as v from 'valibot'

const MAX_ECHOED_LENGTH = 60
const MAX_GROUP_NAME_LENGTH = 1000

/** Error message for a scalar or list where a YAML mapping is expected. */
export const NOT_A_MAPPING_MESSAGE = 'must be a section of `key: value` lines'

/**
 * Formats the error for a name that is not in `validNames`, with the closest one as a suggestion.
 * @param kind What the name identifies, such as `key` or `effect`.
 */
export function describeUnknownName(kind: string, input: unknown, validNames: string[]): string {
  const name = String(input).slice(0, MAX_ECHOED_LENGTH)
  const getDistance = (validName: string) => distance(name.toLowerCase(), validName.toLowerCase())
  const [closest, ...others] = validNames.toSorted((a, b) => getDistance(a) - getDistance(b))
  const suggestion = closest ? ` Did you mean "${closest}"?` : ''
  return `unknown ${kind} "${name}".${suggestion}${others.length ? ` Others: ${others.join(', ')}.` : ''}`
}

/** A mapping that rejects keys outside `entries`, so that a typo is never ignored. `keyKind` names them in errors. */
export const createObjectSchema = <Entries extends v.ObjectEntries>(entries: Entries, keyKind = 'key') =>
  v.strictObject(entries, ({ expected, input }) => {
    if (expected === 'never') return describeUnknownName(keyKind, input, Object.keys(entries))
    return expected === 'Object' ? NOT_A_MAPPING_MESSAGE : 'is required'
  })

/** One of `names`. `kind` names the value in errors. */
export const createEnumSchema = <const Name extends string>(kind: string, names: Name[]) =>
  v.picklist(names, ({ input }) => describeUnknownName(kind, input, names))

/** A list of `itemSchema`. */
export const createArraySchema = <Item extends v.GenericSchema>(itemSchema: Item) =>
  v.array(itemSchema, 'must be a list, such as [first, second]')

/** A string of at most `maxLength` UTF-16 code units. */
export const createStringSchema = (maxLength: number) =>
  v.pipe(
    v.string(({ received }) => `must be text, but reads as ${received}. Put it in quotes.`),
    v.maxLength(maxLength, `is longer than ${maxLength} characters`),
  )

/** A number from `min` to `max`, inclusive. */
export function createNumberSchema(min: number, max: number) {
  const describeRange = ({ received }: v.BaseIssue<unknown>) =>
    `must be from ${min} to ${max}, not ${received}`
  return v.pipe(
    v.number(({ received }) => `must be a number, not ${received}`),
    v.minValue(min, describeRange),
    v.maxValue(max, describeRange),
  )
}

export const booleanSchema = v.boolean(({ received }) => `must be true or false, not ${received}`)

const describeInvalidColor = ({ received }: v.BaseIssue<unknown>) =>
  `must be a colour in quotes, such as "#3b82f6", not ${received}`

/** Accepts `#rgb` or `#rrggbb`, and outputs lowercase `#rrggbb`. */
export const colorSchema = v.pipe(
  v.string(describeInvalidColor),
  v.regex(/^#([0-9a-fA-F]{3}){1,2}$/, describeInvalidColor),
  v.transform((hex) => (hex.length === 4 ? hex.replace(/\w/g, '$&$&') : hex).toLowerCase()),
)

/** A required key. Editors show `description` through the JSON Schema. */
export const createRequiredSchema = <Schema extends v.GenericSchema>(description: string, schema: Schema) =>
  v.pipe(schema, v.description(description))

/** An optional key that defaults to `defaultValue`. Editors show `description` through the JSON Schema. */
export const createOptionalSchema = <
  Schema extends v.GenericSchema,
  const Default extends v.Default<Schema, undefined> = undefined,
>(
  description: string,
  schema: Schema,
  defaultValue?: Default,
) =>
  v.pipe(v.optional(schema, defaultValue), v.description(description)) as unknown as v.OptionalSchema<
    Schema,
    Default
  >

/** Removes the zero-width and no-break spaces that pasted text carries. */
const normalizeGroupName = (name: string) =>
  name
    .replace(/[\u00ad\u200b\u200e\u200f\u2060\ufeff]/g, '')
    .replace(/\s/g, ' ')
    .trim()
    .normalize('NFC')

/**
 * A list of group names or DNs, normalized so that pasted text matches.
 * @param options.allowEveryone Accepts the item `everyone`, in any case, which the caller must treat as all users.
 */
export const createGroupListSchema = ({ allowEveryone = false } = {}) =>
  createArraySchema(
    v.pipe(
      createStringSchema(MAX_GROUP_NAME_LENGTH),
      v.transform(normalizeGroupName),
      v.nonEmpty('is empty'),
      v.notValue('*', 'is read as a group named "*". There are no wildcards.'),
      v.check(
        (name) => allowEveryone || name !== 'everyone',
        'is read as a group name. Remove the key to include all users, or write Everyone for a group of that name.',
      ),
      v.transform((name) => (allowEveryone && name.toLowerCase() === 'everyone' ? 'everyone' : name)),
    ),
  )
