<script setup lang="ts">
import { computed, ref, useTemplateRef, watch } from 'vue'
import AppDialog from '@/app/components/AppDialog.vue'
import AppForm from '@/app/components/AppForm.vue'
import AppIcon from '@/app/components/AppIcon.vue'
import { restoreFocus } from '@/app/composables/focus.ts'
import { t } from '@/app/i18n/index.ts'
import { translateCount } from '@/app/portal/admin/format.ts'
import GroupsField from '@/app/portal/admin/groups/GroupsField.vue'
import { useApiAction } from '@/app/portal/api/useApi.ts'
import { toMessageKey } from '@/app/portal/format.ts'
import { useSessionStore } from '@/app/stores/session.ts'
import { MAX_BULK_USER_COUNT, type BulkAction, type ManagedUser } from '@/shared/portal/admin.ts'

type ActionName = BulkAction['action']

const ACTIONS: ActionName[] = [
  'add-to-group',
  'remove-from-group',
  'unlock',
  'end-sessions',
  'enable',
  'disable',
  'delete',
]

const { users, group, reloadList } = defineProps<{
  users: ManagedUser[]
  /** The group whose members are listed. It is the default for `remove-from-group`. */
  group?: string
  reloadList: () => Promise<boolean>
}>()
const emit = defineEmits<{ clear: [] }>()

const session = useSessionStore()
const { run, error, clearFailure } = useApiAction({ reload: reloadList })

const actionToConfirm = ref<ActionName>()
const groupName = ref('')
const changedCount = ref<number>()

const isGroupAction = (action: ActionName) => action === 'add-to-group' || action === 'remove-from-group'
const getActionLabel = (action: ActionName) => t(`users.actions.${toMessageKey(action)}.label`)
const hasExternalUser = computed(() => users.some(({ source }) => source !== 'local'))

function openConfirmation(action: ActionName) {
  clearFailure()
  groupName.value = action === 'remove-from-group' ? (group ?? '') : ''
  actionToConfirm.value = action
}

async function confirmAction() {
  const action = actionToConfirm.value
  if (!action) return
  const ids = users.map(({ id }) => id)
  const body = isGroupAction(action) ? { ids, action, group: groupName.value } : { ids, action }
  const isDone = await run(async (request) => {
    changedCount.value = (await request('POST /admin/bulk', { body })).changedCount
  })
  if (!isDone) return
  actionToConfirm.value = undefined
  emit('clear')
}

// An empty selection removes the focused button.
const bar = useTemplateRef('bar')
watch(
  () => users.length,
  (count) => (count ? (changedCount.value = undefined) : restoreFocus(bar.value)),
  { flush: 'post' },
)
</script>

<!-- The actions on the selected users, and the result of the last one. -->
<template>
  <div v-if="users.length || changedCount !== undefined" ref="bar" class="bar surface" tabindex="-1">
    <strong role="status" :class="{ success: !users.length }">
      {{
        users.length
          ? translateCount('users.selectedCount', users.length)
          : translateCount('users.changedCount', changedCount ?? 0)
      }}
    </strong>
    <p v-if="users.length > MAX_BULK_USER_COUNT" class="actions danger" role="alert">
      {{ t('users.selectionTooLarge', { max: MAX_BULK_USER_COUNT }) }}
    </p>
    <div v-else-if="users.length" class="actions">
      <button
        v-for="action in ACTIONS"
        :key="action"
        type="button"
        class="button quiet small"
        :class="{ danger: action === 'delete' }"
        @click="openConfirmation(action)"
      >
        {{ getActionLabel(action) }}
      </button>
    </div>
    <button
      type="button"
      class="button small dismiss"
      :aria-label="users.length ? t('users.clearSelection') : t('users.dismiss')"
      @click="users.length ? emit('clear') : (changedCount = undefined)"
    >
      <AppIcon name="close" />
    </button>
  </div>
  <AppDialog
    v-if="actionToConfirm"
    :title="getActionLabel(actionToConfirm)"
    :lead="translateCount('users.count', users.length)"
    @close="actionToConfirm = undefined"
  >
    <AppForm
      :submit="confirmAction"
      :submit-label="getActionLabel(actionToConfirm)"
      :error
      :class="{ destructive: actionToConfirm === 'delete' }"
    >
      <GroupsField v-if="isGroupAction(actionToConfirm)" v-model="groupName" single required />
      <p v-else>{{ t(`users.actions.${toMessageKey(actionToConfirm)}.description`) }}</p>
      <p class="hint names" tabindex="0">{{ users.map(({ name }) => name).join(', ') }}</p>
      <p v-if="actionToConfirm === 'delete' && hasExternalUser">
        {{ t('users.deleteExternalSelectionWarning') }}
      </p>
      <strong v-if="users.some(({ id }) => id === session.user?.id)">{{
        t('users.ownAccountSelected')
      }}</strong>
    </AppForm>
  </AppDialog>
</template>

<style scoped>
.bar {
  position: sticky;
  bottom: 0.75rem;
  z-index: 1;
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 0.25rem 1rem;
  padding: 0.5rem;
  padding-inline-start: 1rem;
  border-color: var(--field-line);
  border-radius: var(--radius);
  outline: none;
  font-size: 0.875rem;
}

.actions {
  display: flex;
  flex: 1;
  flex-wrap: wrap;
  gap: 0.375rem;
}

.dismiss {
  margin-inline-start: auto;
}

form {
  grid-template-columns: minmax(0, 1fr);
}

.names {
  max-height: 6rem;
  overflow-y: auto;
}

.destructive {
  --accent: #b4231a;
  --on-accent: white;
}

@container screen (width < 48rem) {
  .actions {
    flex-basis: 100%;
    flex-wrap: nowrap;
    order: 1;
    overflow-x: auto;
    /* The fade shows that the row scrolls. */
    padding-inline-end: 3rem;
    mask-image: linear-gradient(to left, transparent, black 3rem);
  }

  .actions .button {
    flex: none;
    outline-offset: -2px;
  }
}
</style>
