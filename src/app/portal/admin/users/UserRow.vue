<script setup lang="ts">
import { t } from '@/app/i18n/index.ts'
import { formatGroups } from '@/app/portal/admin/groups/group-list.ts'
import { formatDate } from '@/app/portal/format.ts'
import type { ManagedUser } from '@/shared/portal/admin.ts'
import UserBadges from './UserBadges.vue'

defineProps<{ user: ManagedUser; selected: boolean }>()
defineEmits<{ open: []; select: [isSelected: boolean] }>()
</script>

<template>
  <li :class="{ selected }">
    <label class="check">
      <input
        type="checkbox"
        :checked="selected"
        :aria-label="t('users.select', { name: user.name })"
        @change="$emit('select', !selected)"
      />
    </label>
    <button type="button" aria-haspopup="dialog" @click="$emit('open')">
      <span class="identity">
        <strong>{{ user.name }}</strong>
        <span class="hint">{{ user.email }}</span>
      </span>
      <span class="groups hint">{{ formatGroups(user.groups) }}</span>
      <span class="state"><UserBadges :user /></span>
      <span class="last-sign-in hint" :class="{ never: !user.lastSignInAt }">
        <span class="label">{{ t('users.lastSignInLabel') }}</span>
        {{ user.lastSignInAt ? formatDate(user.lastSignInAt) : t('users.never') }}
      </span>
    </button>
  </li>
</template>

<style scoped>
li {
  display: flex;
}

li:hover {
  background: color-mix(in srgb, var(--wash) 50%, transparent);
}

li.selected {
  background: color-mix(in srgb, var(--ink) 7%, transparent);
}

.check {
  flex: none;
  justify-content: center;
  width: 2.75rem;
}

button {
  display: grid;
  flex: 1;
  grid-template-columns: var(--user-columns);
  align-items: center;
  gap: 0.25rem 1rem;
  padding-block: 0.5rem;
  padding-inline-end: 0.875rem;
  border-radius: calc(var(--radius) - 1px);
  outline-offset: -2px;
  text-align: start;
}

.identity {
  display: grid;
}

strong {
  font-weight: 600;
}

.groups {
  overflow: hidden;
  text-overflow: ellipsis;
  white-space: nowrap;
}

.last-sign-in {
  text-align: end;
}

.label {
  display: none;
}

@container screen (width < 48rem) {
  button {
    grid-template-columns: minmax(0, 1fr);
  }

  .groups:empty,
  .state:has(:empty),
  .never {
    display: none;
  }

  .label {
    display: inline;
  }

  .last-sign-in {
    text-align: start;
  }
}
</style>
