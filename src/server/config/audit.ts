import { createNumberSchema, createObjectSchema, createOptionalSchema } from '../../shared/schema-parts.ts'

/** The `audit` section of foyer.yaml. */
export const auditSchema = createOptionalSchema(
  'The audit log of sign-ins, failures and account changes',
  createObjectSchema({
    keepDays: createOptionalSchema('Retention period of events, in days', createNumberSchema(1, 36_500), 365),
  }),
  {},
)
