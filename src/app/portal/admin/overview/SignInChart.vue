<script setup lang="ts">
import { computed, ref } from 'vue'
import { locale, t } from '@/app/i18n/index.ts'
import { formatCount } from '@/app/portal/admin/format.ts'
import type { AdminOverview } from '@/shared/portal/admin.ts'

/** The share of a day's width that its bar takes. */
const BAR_WIDTH = 0.68

const { days } = defineProps<{ days: AdminOverview['days'] }>()

const formatDay = (date: string) =>
  new Date(date).toLocaleDateString(locale.value, { month: 'short', day: 'numeric', timeZone: 'UTC' })

/** The top of the vertical axis: a round, even number that is at least the highest bar. */
const axisMaximum = computed(() => {
  const maximum = Math.max(4, ...days.map((day) => day.signIns + day.failures))
  const step = Math.max(2, 10 ** Math.floor(Math.log10(maximum)) / 2)
  return Math.ceil(maximum / 2 / step) * 2 * step
})
const axisDays = computed(() => [0, days.length >> 1, -1].flatMap((index) => days.at(index) ?? []))

const activeIndex = ref<number>()
const activeDay = computed(() => days[activeIndex.value ?? -1])
/** The count of the day under the pointer, or else the total. */
const getCount = (series: 'signIns' | 'failures') =>
  activeDay.value?.[series] ?? days.reduce((sum, day) => sum + day[series], 0)
</script>

<template>
  <figure>
    <figcaption>
      <span class="sign-ins"
        ><strong>{{ formatCount(getCount('signIns')) }}</strong> {{ t('admin.overview.signIns') }}</span
      >
      <span class="failures"
        ><strong>{{ formatCount(getCount('failures')) }}</strong> {{ t('admin.overview.failures') }}</span
      >
      <span class="hint period">
        {{ activeDay ? formatDay(activeDay.date) : t('admin.overview.period', { count: days.length }) }}
      </span>
    </figcaption>
    <div class="plot" aria-hidden="true">
      <div class="y-axis hint">
        <span v-for="share in [1, 0.5, 0]" :key="share">{{ formatCount(axisMaximum * share) }}</span>
      </div>
      <svg :viewBox="`0 0 ${days.length} 1`" preserveAspectRatio="none" @mouseleave="activeIndex = undefined">
        <path :d="`M0 0H${days.length}M0 .5H${days.length}M0 1H${days.length}`" />
        <g
          v-for="({ date, signIns, failures }, index) in days"
          :key="date"
          :transform="`translate(${index} 1) scale(1 -1)`"
          @mouseenter="activeIndex = index"
        >
          <rect class="column" :class="{ active: index === activeIndex }" width="1" height="1" />
          <rect
            class="sign-ins"
            :x="(1 - BAR_WIDTH) / 2"
            :width="BAR_WIDTH"
            :height="signIns / axisMaximum"
          />
          <rect
            class="failures"
            :x="(1 - BAR_WIDTH) / 2"
            :y="signIns / axisMaximum"
            :width="BAR_WIDTH"
            :height="failures / axisMaximum"
          />
        </g>
      </svg>
      <div class="x-axis hint">
        <span v-for="({ date }, index) in axisDays" :key="index">{{ formatDay(date) }}</span>
      </div>
    </div>
    <div class="visually-hidden">
      <table>
        <tbody>
          <tr>
            <th scope="col">{{ t('admin.overview.date') }}</th>
            <th scope="col">{{ t('admin.overview.signIns') }}</th>
            <th scope="col">{{ t('admin.overview.failures') }}</th>
          </tr>
          <tr v-for="{ date, signIns, failures } in days" :key="date">
            <th scope="row">{{ formatDay(date) }}</th>
            <td>{{ signIns }}</td>
            <td>{{ failures }}</td>
          </tr>
        </tbody>
      </table>
    </div>
  </figure>
</template>

<style scoped>
figure {
  position: relative;
  display: grid;
  gap: 1.5rem;
  font-variant-numeric: tabular-nums;
}

.sign-ins {
  --series-color: var(--ink);
}

.failures {
  --series-color: var(--danger);
}

figcaption {
  display: flex;
  flex-wrap: wrap;
  align-items: baseline;
  gap: 0.25rem 1.5rem;
  color: var(--muted);
  font-size: 0.875rem;
}

strong {
  color: var(--text);
  font-size: 1.25rem;
  font-weight: 650;
}

strong::before {
  content: '';
  display: inline-block;
  width: 0.625rem;
  height: 0.625rem;
  margin-inline-end: 0.5rem;
  border-radius: 0.125rem;
  background: var(--series-color);
  forced-color-adjust: none;
}

.period {
  margin-inline-start: auto;
}

.plot {
  display: grid;
  grid-template-columns: auto minmax(0, 1fr);
  gap: 0.375rem 0.625rem;
  direction: ltr;
}

svg {
  width: 100%;
  height: 11rem;
  overflow: visible;
}

path {
  stroke: var(--line);
  vector-effect: non-scaling-stroke;
}

rect {
  fill: var(--series-color, transparent);
}

.column.active {
  fill: var(--wash);
}

.x-axis,
.y-axis {
  display: flex;
  justify-content: space-between;
  font-size: 0.75rem;
  white-space: nowrap;
}

.x-axis {
  grid-column: 2;
}

.y-axis {
  flex-direction: column;
  line-height: 0;
  text-align: end;
}
</style>
