import { readJson } from './client.ts'
import { createTestPortal } from './harness.ts'

export { readJson }

/** Like `createTestPortal`, with the admin user `root`, who is signed in at the client `admin`. */
export async function createAdminPortal(options) {
  const portal = await createTestPortal(options)
  const root = await portal.addUser({
    name: 'Root',
    email: 'root@example.com',
    username: 'root',
    admin: true,
  })
  const admin = portal.browser()
  await admin.signIn(root.email)
  return {
    ...portal,
    root,
    admin,
    /** Posts an admin action for `user`. For `groups`, `version` defaults to the current one. */
    async act(user, action, body) {
      const path = `api/admin/users/${user.id}`
      if (action === 'groups') body = { version: (await readJson(admin.get(path))).version, ...body }
      return admin.post(`${path}/${action}`, body)
    },
    /** Returns the first page of audit entries that match `filter`. */
    events: async (filter) =>
      (await readJson(admin.get(`api/admin/audit?${new URLSearchParams(filter)}`))).items,
  }
}
