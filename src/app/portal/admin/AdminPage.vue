<script setup lang="ts">
import { computed, useTemplateRef, watch } from 'vue'
import { useRoute } from 'vue-router'
import { restoreFocus } from '@/app/composables/focus.ts'
import { config } from '@/app/config.ts'
import { t } from '@/app/i18n/index.ts'
import PortalPage from '@/app/pages/PortalPage.vue'
import { useSessionStore } from '@/app/stores/session.ts'
import AuditSection from './audit/AuditSection.vue'
import BackdropPublisher from './BackdropPublisher.vue'
import GroupDetails from './groups/GroupDetails.vue'
import GroupsSection from './groups/GroupsSection.vue'
import OverviewSection from './overview/OverviewSection.vue'
import UsersSection from './users/UsersSection.vue'

/** The values of the query parameter `tab`. */
const TABS = ['overview', 'users', 'groups', 'audit', 'look'] as const

const route = useRoute()
const session = useSessionStore()
const activeTab = computed(() => TABS.find((tab) => tab === route.query.tab) ?? 'overview')
const group = computed(() => (activeTab.value === 'groups' ? String(route.query.group ?? '') : ''))

// A link inside a tab can switch tabs, which removes the focused element.
const tabList = useTemplateRef('tabList')
watch(
  [activeTab, group],
  () => restoreFocus(tabList.value?.querySelector<HTMLElement>('[aria-current=true]')),
  {
    flush: 'post',
  },
)
</script>

<template>
  <PortalPage
    v-if="session.user?.admin === false"
    :title="t('admin.forbiddenTitle')"
    :lead="t('admin.forbiddenLead')"
  >
    <RouterLink class="button primary apps-link" to="/apps">{{ t('admin.goToApps') }}</RouterLink>
  </PortalPage>
  <PortalPage v-else :title="t('admin.title')" wide>
    <nav ref="tabList" class="tabs" :aria-label="t('admin.tabsLabel')">
      <RouterLink v-for="tab in TABS" :key="tab" :to="{ query: { tab } }" :aria-current="tab === activeTab">
        {{ t(`admin.tabs.${tab}`) }}
      </RouterLink>
    </nav>
    <OverviewSection v-if="activeTab === 'overview'" />
    <UsersSection v-else-if="activeTab === 'users'" />
    <GroupDetails v-else-if="group" :key="group" :group />
    <GroupsSection v-else-if="activeTab === 'groups'" />
    <AuditSection v-else-if="activeTab === 'audit'" />
    <BackdropPublisher v-else>
      <RouterLink v-if="config.studio" class="button primary" to="/studio">{{
        t('admin.backdrop.openStudio')
      }}</RouterLink>
    </BackdropPublisher>
  </PortalPage>
</template>

<style scoped>
.apps-link {
  justify-self: start;
}

.tabs {
  display: flex;
  gap: 1.5rem;
  overflow-x: auto;
  margin-top: -0.5rem;
  box-shadow: inset 0 -1px var(--line);
  white-space: nowrap;
}

.tabs a {
  outline-offset: -2px;
  padding-block: 0.625rem;
  color: var(--muted);
  font-weight: 550;
  text-decoration: none;
}

.tabs a:hover,
.tabs a[aria-current='true'] {
  color: var(--text);
}

.tabs a[aria-current='true'] {
  border-bottom: 2px solid var(--ink);
}

@container screen (width < 28rem) {
  .tabs {
    justify-content: space-between;
    gap: 0.625rem;
    font-size: 0.8125rem;
  }
}
</style>
