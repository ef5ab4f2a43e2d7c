<script setup lang="ts">
import { computed } from 'vue'
import { useBackdropStore } from '@/app/backdrop/store.ts'
import AppIcon from '@/app/components/AppIcon.vue'
import { t } from '@/app/i18n/index.ts'
import { useStudioStore } from './store.ts'

const DURATION_STEP_SECONDS = 60

const studio = useStudioStore()
const backdrop = useBackdropStore()

const isPlaying = computed(() => studio.fixedTimeSeconds === undefined)
const time = computed({
  get: () => studio.fixedTimeSeconds ?? backdrop.stats?.time ?? 0,
  set: (seconds) => (studio.fixedTimeSeconds = seconds),
})
/** Grows in steps to include `time`. It never shrinks, which would move the slider during a drag. */
const duration = computed<number>((previous = DURATION_STEP_SECONDS) =>
  Math.max(previous, DURATION_STEP_SECONDS * Math.ceil(time.value / DURATION_STEP_SECONDS)),
)
</script>

<template>
  <div class="timeline">
    <template v-if="backdrop.status !== 'still'">
      <button
        type="button"
        class="button quiet small"
        :aria-label="isPlaying ? t('studio.pause') : t('studio.play')"
        @click="studio.fixedTimeSeconds = isPlaying ? time : undefined"
      >
        <AppIcon :name="isPlaying ? 'pause' : 'play'" />
      </button>
      <input v-model.number="time" type="range" :aria-label="t('studio.time')" :max="duration" step="0.05" />
      <span>{{ time.toFixed(1) }} s</span>
      <span v-if="backdrop.stats" class="stats">
        {{ Math.round(backdrop.stats.fps) }} fps · {{ backdrop.stats.width }} × {{ backdrop.stats.height }}
      </span>
    </template>
  </div>
</template>

<style scoped>
.timeline {
  display: flex;
  align-items: center;
  gap: 0.75rem;
  min-height: 2.125rem;
  color: var(--muted);
  font-size: 0.8125rem;
  font-variant-numeric: tabular-nums;
  white-space: nowrap;
}

input {
  flex: 1;
  min-width: 3rem;
  height: 1.5rem;
  accent-color: var(--ink);
}

span {
  min-width: 2.75rem;
  text-align: end;
}

.stats {
  min-width: 8rem;
}
</style>
