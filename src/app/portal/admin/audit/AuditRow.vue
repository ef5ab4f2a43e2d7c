<script setup lang="ts">
import { computed } from 'vue'
import { t } from '@/app/i18n/index.ts'
import { formatDateTime, toMessageKey } from '@/app/portal/format.ts'
import type { AuditRecord } from '@/shared/portal/audit.ts'
import { describeDetail } from './describe-detail.ts'

const { record } = defineProps<{ record: AuditRecord }>()
defineEmits<{ search: [text: string] }>()

const account = computed(() => record.subject ?? record.actor)
</script>

<template>
  <li>
    <time class="hint" :datetime="record.at">{{ formatDateTime(record.at, 'medium') }}</time>
    <div>
      <strong :class="{ danger: record.event.endsWith('-failed') }">{{
        t(`audit.events.${toMessageKey(record.event)}`)
      }}</strong>
      <p v-if="record.detail" class="hint">{{ describeDetail(record) }}</p>
    </div>
    <div>
      <button v-if="account" type="button" @click="$emit('search', account)">{{ account }}</button>
      <span v-else class="hint">{{ t('audit.unknownAccount') }}</span>
      <p v-if="record.subject && record.actor" class="hint">
        {{ t('audit.by') }}
        <button type="button" @click="$emit('search', record.actor)">{{ record.actor }}</button>
      </p>
    </div>
    <button
      v-if="record.address"
      type="button"
      class="hint ip-address"
      @click="$emit('search', record.address)"
    >
      {{ record.address }}
    </button>
  </li>
</template>

<style scoped>
li {
  display: grid;
  grid-template-columns: 11.5rem minmax(0, 3fr) minmax(0, 4fr) minmax(0, 2fr);
  align-items: baseline;
  gap: 0 1rem;
  padding: 0.625rem 0.875rem;
  font-size: 0.875rem;
}

time,
.ip-address {
  font-variant-numeric: tabular-nums;
}

strong {
  font-weight: 600;
}

button {
  min-height: 1.5rem;
  text-align: start;
}

button:hover {
  text-decoration: underline;
}

.ip-address {
  justify-self: end;
}

@container screen (width < 48rem) {
  li {
    grid-template-columns: minmax(0, 1fr);
  }

  .ip-address {
    justify-self: start;
  }
}
</style>
