<script setup lang="ts">
import { computed } from 'vue'
import ErrorNotice from '@/app/components/ErrorNotice.vue'
import { locale, t } from '@/app/i18n/index.ts'
import { formatCount, translateTotal } from '@/app/portal/admin/format.ts'
import { useApiAction, useApiQuery } from '@/app/portal/api/useApi.ts'
import RetryNotice from '@/app/portal/components/RetryNotice.vue'
import { formatDateTime } from '@/app/portal/format.ts'
import type { UserFilter } from '@/shared/portal/admin.ts'
import HealthCard from './HealthCard.vue'
import OverviewCard from './OverviewCard.vue'
import SignInChart from './SignInChart.vue'

const MAX_LOCKOUT_ROWS = 5

const { data: overview, error: loadError, reload } = useApiQuery((request) => request('GET /admin/overview'))
const { run, error } = useApiAction({ reload })

const getUsersRoute = (only?: UserFilter['only']) => ({ query: { tab: 'users', ...(only && { only }) } })

const coverageText = computed(() => {
  const { enrolled = 0, eligible = 0 } = overview.value?.secondFactor ?? {}
  // Rounded down, so that 100% means everyone.
  const percent = eligible && Math.floor((100 * enrolled) / eligible)
  return (percent / 100).toLocaleString(locale.value, { style: 'percent' })
})

const unlockUser = (id: string) => run((request) => request('POST /admin/users/:id/unlock', { id }))
</script>

<template>
  <RetryNotice v-if="loadError" :error="loadError" @retry="reload" />
  <div v-else class="overview">
    <template v-if="overview">
      <div class="counts">
        <RouterLink
          v-for="state in ['total', 'invited', 'disabled', 'left'] as const"
          :key="state"
          :to="getUsersRoute(state === 'total' ? undefined : state)"
          aria-current-value="false"
        >
          <span class="hint">{{
            state === 'total' ? t('admin.tabs.users') : t(`users.states.${state}`)
          }}</span>
          <strong>{{ formatCount(overview.users[state]) }}</strong>
        </RouterLink>
      </div>
      <OverviewCard :title="t('admin.overview.activity')">
        <SignInChart :days="overview.days" />
      </OverviewCard>
      <div class="cards">
        <OverviewCard :title="t('admin.overview.coverage')">
          <strong>{{ coverageText }}</strong>
          <div class="meter" aria-hidden="true">
            <div
              :style="{
                width: `${(100 * overview.secondFactor.enrolled) / (overview.secondFactor.eligible || 1)}%`,
              }"
            />
          </div>
          <p class="hint">
            {{
              t('admin.overview.enrolled', {
                enrolled: formatCount(overview.secondFactor.enrolled),
                eligible: formatCount(overview.secondFactor.eligible),
              })
            }}
          </p>
          <RouterLink
            v-if="overview.secondFactor.enrolled < overview.secondFactor.eligible"
            class="more"
            :to="getUsersRoute('no-second-factor')"
            aria-current-value="false"
          >
            {{ t('admin.overview.showUnenrolled') }}
          </RouterLink>
        </OverviewCard>
        <OverviewCard :title="t('admin.overview.lockouts')">
          <ErrorNotice :error />
          <ul v-if="overview.lockouts.items.length">
            <li
              v-for="{ id, name, email, lockedUntil } in overview.lockouts.items.slice(0, MAX_LOCKOUT_ROWS)"
              :key="id"
            >
              <span>
                {{ name }}
                <span class="hint">{{ email }}</span>
                <span v-if="lockedUntil" class="hint">{{
                  t('admin.overview.until', { time: formatDateTime(lockedUntil) })
                }}</span>
              </span>
              <button
                type="button"
                class="button quiet small"
                :aria-label="t('admin.overview.unlockUser', { name })"
                @click="unlockUser(id)"
              >
                {{ t('users.unlock') }}
              </button>
            </li>
          </ul>
          <p v-else class="hint" role="status">{{ t('admin.overview.noLockouts') }}</p>
          <RouterLink
            v-if="overview.lockouts.total > MAX_LOCKOUT_ROWS"
            class="more"
            :to="getUsersRoute('locked')"
            aria-current-value="false"
          >
            {{ translateTotal('admin.overview.showLockouts', overview.lockouts) }}
          </RouterLink>
        </OverviewCard>
        <HealthCard />
      </div>
    </template>
  </div>
</template>

<style scoped>
/* The minimum height is approximately the loaded one, to minimize the layout shift. */
.overview {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 0.75rem;
  min-height: 36rem;
}

.counts,
.cards {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(min(15rem, 100%), 1fr));
  gap: 0.75rem;
}

.counts {
  grid-template-columns: repeat(4, minmax(0, 1fr));
}

.counts a {
  display: grid;
  align-content: space-between;
  gap: 0.125rem;
  padding: 0.75rem 1.125rem;
  border: 1px solid var(--line);
  border-radius: var(--radius);
  color: inherit;
  text-decoration: none;
}

.counts a:hover {
  background: var(--wash);
}

strong {
  font-size: 1.625rem;
  font-weight: 650;
  letter-spacing: -0.025em;
  line-height: 1.2;
}

.meter,
.meter div {
  height: 0.5rem;
  border-radius: 0.25rem;
  background: var(--line);
}

.meter div {
  background: var(--ink);
}

.more {
  justify-self: start;
  font-size: 0.875rem;
}

@container screen (width < 40rem) {
  .counts {
    grid-template-columns: repeat(2, minmax(0, 1fr));
  }
}
</style>
