<script setup lang="ts">
import { computed, useTemplateRef } from 'vue'
import { useRouter } from 'vue-router'
import { useBackdrop } from '@/app/backdrop/useBackdrop.ts'
import { config } from '@/app/config.ts'
import { portal } from '@/app/extension.ts'
import SignOutButton from '@/app/sign-in/SignOutButton.vue'
import { useSessionStore } from '@/app/stores/session.ts'
import BrandMark from '@/app/components/BrandMark.vue'
import { usePageTitle } from '@/app/composables/usePageTitle.ts'

const { title } = defineProps<{ title: string; lead?: string; wide?: boolean }>()

// Not reactive, so that the links stay between sign-out and the navigation that follows.
const { user } = useSessionStore()
const { routes } = useRouter().options
const links = computed(() =>
  routes.map(({ path, meta }) => ({ path, label: user && meta?.link?.(user) })).filter(({ label }) => label),
)

useBackdrop(config.backdrop.login, { card: useTemplateRef('panel') })
usePageTitle(() => title)
</script>

<!-- The layout of every page that needs a session. -->
<template>
  <section ref="panel" class="panel surface" :class="{ wide }">
    <div class="bar">
      <BrandMark />
      <nav>
        <RouterLink v-for="{ path, label } in links" :key="path" :to="path">{{ label }}</RouterLink>
      </nav>
      <SignOutButton @signed-out="$router.push('/signed-out')" />
    </div>
    <div class="content">
      <header>
        <h1 tabindex="-1">{{ title }}</h1>
        <p v-if="lead">{{ lead }}</p>
      </header>
      <component :is="portal.pageNotice" v-if="portal?.pageNotice" />
      <slot />
    </div>
  </section>
</template>

<style scoped>
.panel {
  --gutter: clamp(1.25rem, 4cqw, 2.25rem);
  width: min(100%, 50rem);
  margin: 0 auto auto;
}

.wide {
  width: min(100%, 68rem);
}

.bar {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 0.75rem 1.75rem;
  padding: 1rem var(--gutter);
  border-bottom: 1px solid var(--line);
}

nav {
  display: flex;
  flex: 1;
  gap: 0.25rem;
}

nav a {
  padding: 0.4375rem 0.75rem;
  border-radius: var(--radius);
  color: var(--muted);
  font-size: 0.875rem;
  font-weight: 550;
  text-decoration: none;
  white-space: nowrap;
}

nav a:hover,
nav a[aria-current] {
  background: var(--wash);
  color: var(--text);
}

.content {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 1.5rem;
  padding: var(--gutter);
}

header p {
  margin-top: 0.375rem;
  color: var(--muted);
}

@container screen (width < 40rem) {
  .bar {
    justify-content: space-between;
  }

  nav {
    flex-basis: 100%;
    order: 1;
  }
}

@media (forced-colors: active) {
  nav a[aria-current] {
    text-decoration: underline;
  }
}
</style>
