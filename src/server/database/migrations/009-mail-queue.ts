import type { Kysely } from 'kysely'

/** Stores a link's undelivered email in the link's own row, so that whatever deletes the link cancels the email. */
export async function up({ schema }: Kysely<unknown>) {
  await schema.alterTable('link').addColumn('mail', 'text').execute()
  await schema.alterTable('link').addColumn('mailAttemptCount', 'integer').execute()
  await schema.alterTable('link').addColumn('mailDueAt', 'timestamptz').execute()
  await schema.createIndex('link_mailDueAt').on('link').column('mailDueAt').execute()
}
