<script setup lang="ts">
import { computed, nextTick, ref, shallowRef, useTemplateRef, watch } from 'vue'
import AppDialog from '@/app/components/AppDialog.vue'
import AppForm from '@/app/components/AppForm.vue'
import AppIcon from '@/app/components/AppIcon.vue'
import ErrorNotice from '@/app/components/ErrorNotice.vue'
import { restoreFocus } from '@/app/composables/focus.ts'
import { t } from '@/app/i18n/index.ts'
import type { ApiClient } from '@/app/portal/api/client.ts'
import { useApiAction, useApiQuery } from '@/app/portal/api/useApi.ts'
import RetryNotice from '@/app/portal/components/RetryNotice.vue'
import { formatDateTime, toMessageKey } from '@/app/portal/format.ts'
import { useSessionStore } from '@/app/stores/session.ts'
import type { IssuedLink, ManagedUser } from '@/shared/portal/admin.ts'
import IssuedLinkPanel from './IssuedLinkPanel.vue'
import MailLanguageField from './MailLanguageField.vue'
import UserAccess from './UserAccess.vue'
import UserBadges from './UserBadges.vue'
import UserForm from './UserForm.vue'
import { useUserDraft } from './useUserDraft.ts'

/** The last path segment of the action's route. */
type UserAction =
  'link' | 'end-sessions' | 'reset-factors' | 'make-admin' | 'unmake-admin' | 'disable' | 'enable' | 'delete'

const { listedUser, reloadList } = defineProps<{
  /** The list's copy, which may be out of date. It only fills the header until the current data has loaded. */
  listedUser: ManagedUser
  reloadList: () => Promise<boolean>
}>()
const emit = defineEmits<{ close: []; delete: [id: string] }>()

const { id } = listedUser
const session = useSessionStore()
const content = useTemplateRef('content')

const {
  data: user,
  failure: loadFailure,
  error: loadError,
  reload: reloadUser,
} = useApiQuery((request) => request('GET /admin/users/:id', { id }))
const { run, failure, error, clearFailure } = useApiAction({
  reload: async () => (await Promise.all([reloadUser(), reloadList()]))[0],
})

const draft = useUserDraft(user)
const actionToConfirm = ref<UserAction>()
const link = shallowRef<IssuedLink>()
const isDone = ref(false)

const headerUser = computed(() => user.value ?? listedUser)
const isDeleted = computed(() => loadFailure.value?.code === 'no-such-user')

const availableActions = computed((): UserAction[] => {
  const { source, admin, disabled } = headerUser.value
  return [
    ...(source === 'local' && !disabled ? ['link' as const] : []),
    'end-sessions',
    'reset-factors',
    ...(user.value?.editable.admin ? [admin ? ('unmake-admin' as const) : ('make-admin' as const)] : []),
    disabled ? 'enable' : 'disable',
    'delete',
  ]
})

const getActionLabel = (action: UserAction) =>
  action === 'link' && user.value?.invited
    ? t('users.inviteAgain')
    : t(`users.actions.${toMessageKey(action)}.label`)

watch(draft.fields, () => draft.isChanged && (isDone.value = false))
watch(isDeleted, () => emit('delete', id))

// A changed or deleted user is out of date in the list too.
watch(
  () => isDeleted.value || headerUser.value.version !== listedUser.version,
  () => reloadList(),
  { once: true },
)

async function saveDraft() {
  if (!user.value) return
  const { isIdentityChanged, areGroupsChanged, groups } = draft
  const { name, email, username } = draft.fields
  let { version } = user.value
  isDone.value = false
  isDone.value = await run(
    async (request) => {
      const body = { name, email, username, version }
      if (isIdentityChanged) ({ version } = await request('POST /admin/users/:id/identity', { id, body }))
      if (areGroupsChanged) await request('POST /admin/users/:id/groups', { id, body: { groups, version } })
    },
    { isApplied: () => !draft.isChanged },
  )
  if (isDone.value) draft.reset()
  if (isDone.value && id === session.user?.id) void session.refresh().catch(console.warn)
}

async function unlockUser() {
  isDone.value = await run((request) => request('POST /admin/users/:id/unlock', { id }), {
    isApplied: () => !user.value?.lockedUntil,
  })
  restoreFocus(content.value)
}

/** Shows the confirmation form for `action`, or without `action` returns to the user's details. */
async function setActionToConfirm(action?: UserAction) {
  const previousAction = actionToConfirm.value
  actionToConfirm.value = action
  link.value = undefined
  isDone.value = false
  clearFailure()
  // The render removes the focused button.
  await nextTick()
  const selector = `[data-action="${action ? 'cancel' : previousAction}"]`
  const focusTarget = content.value?.querySelector<HTMLElement>(selector) ?? content.value
  focusTarget?.focus()
}

async function sendAction(request: ApiClient, action: UserAction, language?: string) {
  if (action === 'link') link.value = await request('POST /admin/users/:id/link', { id, body: { language } })
  else await request(`POST /admin/users/:id/${action}`, { id })
}

async function confirmAction({ language }: Record<string, string>) {
  const action = actionToConfirm.value
  if (!action) return
  // The effect of the other actions is not visible in the user's data.
  const isVerifiable = !['link', 'end-sessions', 'reset-factors'].includes(action)
  const isApplied = () => (action === 'delete' ? isDeleted.value : !availableActions.value.includes(action))
  if (!(await run((request) => sendAction(request, action, language), isVerifiable ? { isApplied } : {})))
    return

  if (action === 'delete') return emit('close')
  if (action === 'link') return
  await setActionToConfirm()
  isDone.value = true
}
</script>

<template>
  <AppDialog
    :title="headerUser.name"
    :lead="[headerUser.email, headerUser.username].filter(Boolean).join(' · ')"
    :class="{ details: !link && !actionToConfirm }"
    @close="emit('close')"
  >
    <div ref="content" class="content" :class="{ loading: !user && !loadError }" tabindex="-1">
      <template v-if="link">
        <IssuedLinkPanel :link />
        <button type="button" class="button quiet cancel" @click="setActionToConfirm()">
          {{ t('users.back') }}
        </button>
      </template>
      <template v-else-if="actionToConfirm">
        <AppForm
          :submit="confirmAction"
          :submit-label="getActionLabel(actionToConfirm)"
          :error
          :class="{ destructive: actionToConfirm === 'delete' }"
        >
          <p>{{ t(`users.actions.${toMessageKey(actionToConfirm)}.description`) }}</p>
          <p v-if="actionToConfirm === 'delete' && headerUser.source !== 'local'">
            {{ t('users.deleteExternalWarning') }}
          </p>
          <strong v-if="id === session.user?.id">{{ t('users.ownAccountWarning') }}</strong>
          <MailLanguageField v-if="actionToConfirm === 'link'" />
        </AppForm>
        <button type="button" class="button quiet cancel" data-action="cancel" @click="setActionToConfirm()">
          {{ t('users.cancel') }}
        </button>
      </template>
      <ErrorNotice v-else-if="isDeleted" :error="loadError" />
      <RetryNotice v-else-if="loadError" :error="loadError" @retry="reloadUser" />
      <template v-else-if="user">
        <UserBadges :user />
        <div v-if="user.lockedUntil" class="notice danger lockout">
          {{ t('users.lockedUntil', { time: formatDateTime(user.lockedUntil) }) }}
          <button type="button" class="button quiet small" @click="unlockUser">
            {{ t('users.unlock') }}
          </button>
        </div>
        <div class="columns">
          <UserForm :user :draft @save="saveDraft">
            <ErrorNotice :error="failure?.code === 'stale-version' ? t('users.staleVersion') : error" />
            <p v-if="isDone" class="notice success" role="status">
              <AppIcon name="check" />{{ t('users.done') }}
            </p>
          </UserForm>
          <UserAccess :user />
        </div>
        <div class="actions">
          <button
            v-for="action in availableActions"
            :key="action"
            type="button"
            class="button quiet small"
            :class="{ danger: action === 'delete' }"
            :data-action="action"
            @click="setActionToConfirm(action)"
          >
            {{ getActionLabel(action) }}
          </button>
        </div>
        <RouterLink :to="{ query: { tab: 'audit', search: user.email } }">{{
          t('users.showAuditLog')
        }}</RouterLink>
      </template>
    </div>
  </AppDialog>
</template>

<style scoped>
dialog.details.surface {
  width: min(100% - 1.5rem, 56rem);
}

.columns {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr));
  gap: 1.125rem 1.5rem;
}

.content {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 1.125rem;
  outline: none;
}

/* Approximately the loaded height, to minimize the layout shift. */
.loading {
  min-height: 28rem;
}

.destructive {
  --accent: #b4231a;
  --on-accent: white;
}

.lockout {
  align-items: center;
  justify-content: space-between;
}

.lockout .button {
  flex: none;
}

.cancel {
  margin-top: -0.5rem;
}

.actions {
  display: flex;
  flex-wrap: wrap;
  gap: 0.5rem;
  padding-top: 1.125rem;
  border-top: 1px solid var(--line);
}

.actions .button {
  flex: auto;
}

a {
  justify-self: start;
  font-size: 0.875rem;
}
</style>
