<script setup lang="ts">
import TextField from '@/app/components/TextField.vue'
import { t } from '@/app/i18n/index.ts'
import { getSourceName } from '@/app/portal/admin/format.ts'
import GroupsField from '@/app/portal/admin/groups/GroupsField.vue'
import type { UserDetails } from '@/shared/portal/admin.ts'
import type { UserDraft } from './useUserDraft.ts'

const { draft } = defineProps<{ user: UserDetails; draft: UserDraft }>()
defineEmits<{ save: [] }>()
const { fields } = draft
</script>

<!-- The slot takes the result of the last action. -->
<template>
  <form autocomplete="off" @submit.prevent="$emit('save')">
    <template v-if="user.editable.identity">
      <div class="pair">
        <TextField v-model="fields.name" :label="t('users.name')" maxlength="100" required />
        <TextField v-model="fields.username" :label="t('users.username')" autocapitalize="none" />
      </div>
      <TextField
        v-model="fields.email"
        :label="t('users.email')"
        inputmode="email"
        autocapitalize="none"
        required
      />
    </template>
    <p v-else class="hint">{{ t('users.externalIdentityHint', { source: getSourceName(user.source) }) }}</p>
    <GroupsField v-if="user.editable.groups" v-model="fields.groups" />
    <TextField
      v-else
      :model-value="fields.groups"
      :label="t('users.groups')"
      :hint="t('users.externalGroupsHint', { source: getSourceName(user.source) })"
      readonly
    />
    <div v-if="user.editable.identity || user.editable.groups" class="save">
      <button class="button" :class="draft.isChanged ? 'primary' : 'quiet'">{{ t('users.save') }}</button>
      <span role="status">{{ draft.isChanged ? t('users.unsavedChanges') : '' }}</span>
    </div>
    <slot />
  </form>
</template>

<style scoped>
form,
.pair {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  align-content: start;
  gap: 0.75rem;
}

.pair {
  grid-template-columns: repeat(auto-fit, minmax(11rem, 1fr));
}

.save {
  display: flex;
  align-items: center;
  gap: 0.75rem;
  color: var(--text);
}

.save .button {
  min-width: 6rem;
}

.save span {
  color: var(--warning);
  font-size: 0.875rem;
}
</style>
