<script setup lang="ts">
import { computed } from 'vue'
import AppIcon from '@/app/components/AppIcon.vue'
import { t } from '@/app/i18n/index.ts'
import { parseUserAgent } from '@/app/portal/account/user-agent.ts'
import { formatGroups } from '@/app/portal/admin/groups/group-list.ts'
import { formatDate, formatDateTime, toMessageKey } from '@/app/portal/format.ts'
import type { UserDetails } from '@/shared/portal/admin.ts'

interface Entry {
  title: string
  details?: (string | false | undefined)[]
  allowed?: boolean
}

const { user } = defineProps<{ user: UserDetails }>()

const sections = computed((): Record<string, Entry[]> => ({
  lastSignIn: [{ title: user.lastSignInAt ? formatDateTime(user.lastSignInAt) : t('users.never') }],
  factors: [
    ...(user.secondFactor ? [{ title: t('users.access.authenticator') }] : []),
    ...user.passkeys.map(({ name, createdAt }) => ({
      title: name,
      details: [t('users.access.passkey', { date: formatDate(createdAt) })],
    })),
  ],
  sessions: user.sessions.map(({ userAgent, ipAddress, lastUsedAt }) => ({
    title: parseUserAgent(userAgent).deviceName,
    details: [formatDateTime(lastUsedAt), ipAddress],
  })),
  tokens: user.tokens.map(({ kind, name, lastUsedAt, expiresAt }) => ({
    title: name,
    details: [
      t(`users.access.${toMessageKey(kind)}`),
      lastUsedAt && t('users.access.lastUsed', { date: formatDate(lastUsedAt) }),
      expiresAt && t('users.access.expires', { date: formatDate(expiresAt) }),
    ],
  })),
  apps: user.apps
    .toSorted((first, second) => Number(second.allowed) - Number(first.allowed))
    .map(({ name, allowed, reason, groups, secondFactor }) => ({
      title: name,
      allowed,
      details: [
        t(`users.access.reasons.${toMessageKey(reason)}`, { groups: formatGroups(groups) }, groups.length),
        secondFactor && t('users.access.needsSecondFactor'),
      ],
    })),
}))
</script>

<!-- How a user signs in, and which apps they can open and why. -->
<template>
  <dl>
    <div v-for="(entries, section) in sections" :key="section">
      <dt>{{ t(`users.access.${section}`) }}</dt>
      <dd v-for="({ title, details, allowed }, index) in entries" :key="index">
        <AppIcon
          v-if="allowed !== undefined"
          :name="allowed ? 'check' : 'close'"
          :class="allowed ? 'success' : 'danger'"
        />
        <span
          >{{ title }} <span class="hint">{{ details?.filter(Boolean).join(' · ') }}</span></span
        >
      </dd>
      <dd v-if="!entries.length" class="none">{{ t('users.access.none') }}</dd>
    </div>
  </dl>
</template>

<style scoped>
dl {
  display: grid;
  gap: 0.625rem;
  align-content: start;
  padding: 1rem;
  border-radius: var(--radius);
  background: var(--wash);
  font-size: 0.875rem;
}

dl > div {
  display: grid;
  grid-template-columns: min(6rem, 30%) minmax(0, 1fr);
  gap: 0.25rem 0.75rem;
}

dt,
.none {
  color: var(--muted);
}

dd {
  display: flex;
  grid-column: 2;
  gap: 0.375rem;
}

.hint {
  display: block;
}
</style>
