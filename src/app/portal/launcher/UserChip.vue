<script setup lang="ts">
import type { User } from '@/shared/sign-in.ts'
import AvatarIcon from './AvatarIcon.vue'

defineProps<{ user: User }>()
</script>

<template>
  <p class="chip">
    <AvatarIcon class="avatar" :name="user.name" />
    <span>
      <strong>{{ user.name }}</strong>
      <span class="hint">{{ user.email ?? user.username }}</span>
    </span>
  </p>
</template>

<style scoped>
.chip {
  display: flex;
  align-items: center;
  gap: 0.75rem;
  padding: 0.75rem;
  border-radius: var(--radius);
  background: var(--wash);
  line-height: 1.3;
}

.chip .avatar {
  width: 2.25rem;
  height: 2.25rem;
  border-radius: 50%;
}

strong {
  display: block;
  font-weight: 600;
}
</style>
