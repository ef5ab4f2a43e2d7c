<script setup lang="ts">
import { computed, onMounted, useTemplateRef } from 'vue'
import AppIcon from '@/app/components/AppIcon.vue'
import CopyButton from '@/app/components/CopyButton.vue'
import TextField from '@/app/components/TextField.vue'
import { t } from '@/app/i18n/index.ts'
import { formatDateTime } from '@/app/portal/format.ts'
import type { IssuedLink } from '@/shared/portal/admin.ts'

const { link } = defineProps<{ link: IssuedLink }>()

const isUndelivered = computed(() => link.mail === 'failed' || link.mail === 'pending')

const panel = useTemplateRef('panel')
onMounted(() => panel.value?.querySelector('button')?.focus())
</script>

<template>
  <div ref="panel" class="issued-link">
    <p class="notice" :class="isUndelivered ? 'danger' : 'success'" role="status">
      <AppIcon :name="isUndelivered ? 'alert' : 'check'" />{{ t(`users.mailStatus.${link.mail}`) }}
    </p>
    <TextField
      :label="t('users.link')"
      :hint="t('users.linkHint', { time: formatDateTime(link.expiresAt) })"
      :model-value="link.url"
      readonly
    />
    <CopyButton class="primary" :text="link.url" :label="t('users.copyLink')" />
  </div>
</template>

<style scoped>
.issued-link {
  display: grid;
  gap: 1.125rem;
}
</style>
