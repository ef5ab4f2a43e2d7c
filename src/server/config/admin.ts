import * as v from 'valibot'
import {
  createArraySchema,
  createGroupListSchema,
  createObjectSchema,
  createOptionalSchema,
} from '../../shared/schema-parts.ts'
import { getProviderSource, type ProviderConfig } from './sso.ts'

const ruleSchema = createObjectSchema({
  source: v.pipe(v.string(), v.description('directory, or sso:ID for a provider that has a groupsClaim')),
  groups: v.pipe(
    createGroupListSchema(),
    v.description('The groups of that source whose members are admins'),
  ),
})

/** The `admins` section. Each rule names its source, because another source may have a group of the same name. */
export const adminsSchema = createOptionalSchema(
  'Admin rights that follow directory or provider groups. Users of a listed source are admins only through these groups',
  createArraySchema(ruleSchema),
  [],
)

interface SourcesConfig {
  admins: { source: string }[]
  directory?: unknown
  sso: ProviderConfig[]
}

/** Whether `source` is configured, and sets its users' groups at each sign-in. */
export const isGroupSource = ({ directory, sso }: SourcesConfig, source: string) =>
  source === 'directory'
    ? Boolean(directory)
    : sso.some((provider) => provider.groupsClaim && source === getProviderSource(provider))

/** Creates a check that rejects a rule of `admins` whose source supplies no groups, and so could never match. */
export const createAdminsValidator = <Config extends SourcesConfig>() =>
  v.rawCheck<Config>(({ dataset, addIssue }) => {
    if (!dataset.typed || dataset.issues) return
    dataset.value.admins.forEach(({ source }, index) => {
      if (isGroupSource(dataset.value, source)) return
      const createPathItem = (key: string | number) =>
        ({ type: 'unknown', origin: 'value', input: undefined, key, value: undefined }) as const
      addIssue({
        message:
          'must be directory (with a `directory` section), or sso:ID for a provider that has a `groupsClaim`',
        path: [createPathItem('admins'), createPathItem(index), createPathItem('source')],
      })
    })
  })
