import { computed, reactive, watch, type Ref } from 'vue'
import { formatGroups, parseGroups } from '@/app/portal/admin/groups/group-list.ts'
import type { ManagedUser } from '@/shared/portal/admin.ts'

const IDENTITY_FIELDS = ['name', 'email', 'username'] as const

/** Holds the unsaved edits of `user`. They survive other actions on the user, and reloads of other fields. */
export function useUserDraft(user: Ref<ManagedUser | undefined>) {
  const savedFields = computed(() => {
    const { name = '', email = '', username = '', groups = [] } = user.value ?? {}
    return { name, email, username, groups: formatGroups(groups) }
  })
  const fields = reactive({ ...savedFields.value })

  // A save sends the latest version, so a newer value must replace an edit that was based on the older one.
  for (const field of [...IDENTITY_FIELDS, 'groups'] as const)
    watch(
      () => savedFields.value[field],
      (value) => (fields[field] = value),
    )

  const groups = computed(() => parseGroups(fields.groups, user.value?.groups))
  const areGroupsChanged = computed(() => formatGroups(groups.value) !== savedFields.value.groups)
  const isIdentityChanged = computed(() =>
    IDENTITY_FIELDS.some((field) => fields[field].trim() !== savedFields.value[field]),
  )

  return reactive({
    fields,
    groups,
    areGroupsChanged,
    isIdentityChanged,
    isChanged: computed(() => areGroupsChanged.value || isIdentityChanged.value),
    reset: () => void Object.assign(fields, savedFields.value),
  })
}

export type UserDraft = ReturnType<typeof useUserDraft>
