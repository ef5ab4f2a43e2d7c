// Column constraints for migrations. Released migrations depend on them, so they must never change.
import type { ColumnDefinitionBuilder as Column } from 'kysely'

export const notNull = (column: Column) => column.notNull()
export const primaryKey = (column: Column) => column.primaryKey().notNull()
export const uniqueNotNull = (column: Column) => column.notNull().unique()
export const defaultFalse = (column: Column) => column.notNull().defaultTo(false)
export const referencesUser = (column: Column) => column.notNull().references('user.id').onDelete('cascade')
