<script setup lang="ts">
import { encode } from 'uqr'
import { computed } from 'vue'
import { t } from '@/app/i18n/index.ts'

const { uri } = defineProps<{
  /** The `otpauth:` URI. */
  uri: string
  /** Whether a key that the user may have scanned earlier is no longer valid. */
  replacesKey?: boolean
}>()

const qrCode = computed(() => encode(uri, { border: 4 }))
const qrPath = computed(() =>
  qrCode.value.data
    .flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : '')))
    .join(''),
)
const groupedSecret = computed(() =>
  new URL(uri).searchParams
    .get('secret')
    ?.match(/.{1,4}/g)
    ?.join(' '),
)
</script>

<template>
  <div class="key">
    <p>{{ t('steps.scan') }}</p>
    <p v-if="replacesKey" class="notice">{{ t('steps.replacesKey') }}</p>
    <svg
      :viewBox="`0 0 ${qrCode.size} ${qrCode.size}`"
      role="img"
      :aria-label="t('steps.qrCode')"
      shape-rendering="crispEdges"
    >
      <rect width="100%" height="100%" fill="white" />
      <path :d="qrPath" fill="black" />
    </svg>
    <div class="manual-entry">
      <span class="hint">{{ t('steps.key') }}</span>
      <code>{{ groupedSecret }}</code>
      <a :href="uri">{{ t('steps.openApp') }}</a>
    </div>
  </div>
</template>

<style scoped>
.key {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  justify-content: center;
  gap: 1rem;
}

p {
  width: 100%;
  color: var(--muted);
  font-size: 0.875rem;
}

.notice {
  color: var(--warning);
}

/* Dark on white in every color scheme, as scanners require. */
svg {
  width: 10.5rem;
  border: 1px solid var(--line);
  border-radius: var(--radius);
  forced-color-adjust: none;
}

.manual-entry {
  display: grid;
  flex: 1 0 7rem;
  gap: 0.375rem;
  font-size: 0.8125rem;
}

code {
  font-family: ui-monospace, monospace;
  line-height: 1.6;
  user-select: all;
}
</style>
