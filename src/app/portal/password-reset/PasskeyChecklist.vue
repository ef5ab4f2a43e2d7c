<script setup lang="ts">
import { useId } from 'vue'
import { t } from '@/app/i18n/index.ts'
import { formatDateTime } from '@/app/portal/format.ts'
import type { Passkey } from '@/shared/portal/account.ts'

defineProps<{ passkeys: Passkey[] }>()
const selectedIds = defineModel<string[]>({ required: true })

const hintId = useId()
</script>

<template>
  <fieldset :aria-describedby="hintId">
    <legend>{{ t('passwordReset.passkeys') }}</legend>
    <div class="options">
      <label v-for="{ id, name, createdAt } in passkeys" :key="id" class="check">
        <input v-model="selectedIds" type="checkbox" :value="id" />
        <span>
          <strong>{{ name }}</strong>
          <span class="hint">{{
            t('passwordReset.passkeyCreatedAt', { date: formatDateTime(createdAt) })
          }}</span>
        </span>
      </label>
    </div>
    <p :id="hintId" class="hint">{{ t('passwordReset.passkeysHint') }}</p>
  </fieldset>
</template>

<style scoped>
legend {
  font-size: 0.875rem;
  font-weight: 550;
}

.options {
  margin-block: 0.375rem;
  border: 1px solid var(--line);
  border-radius: var(--radius);
}

.check {
  gap: 0.75rem;
  width: auto;
  padding: 0.5625rem 0.875rem;
  line-height: 1.35;
}

.check + .check {
  border-top: 1px solid var(--line);
}

input {
  flex: none;
}

strong {
  display: block;
  font-weight: 560;
}
</style>
