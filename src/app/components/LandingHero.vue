<script setup lang="ts">
import { useTemplateRef } from 'vue'
import { config } from '@/app/config.ts'
import { t } from '@/app/i18n/index.ts'
import AppIcon from './AppIcon.vue'

defineProps<{
  /** False while the backdrop renders the brand name itself. */
  showName: boolean
  /** If true, the name is dark. */
  lightBackdrop?: boolean
}>()

const callToAction = useTemplateRef('callToAction')
defineExpose({ callToAction })
</script>

<template>
  <div class="hero" :class="{ 'with-name': showName, 'on-light': lightBackdrop }">
    <h1 tabindex="-1" :class="{ 'visually-hidden': !showName }">{{ config.brand.name }}</h1>
    <div ref="callToAction" class="call-to-action">
      <p>{{ t('pages.welcome') }}</p>
      <RouterLink class="button" to="/login">{{ t('pages.signIn') }}<AppIcon name="arrow" /></RouterLink>
    </div>
  </div>
</template>

<style scoped>
.hero {
  margin: auto auto calc(0.07 * var(--screen-height, 100vh));
  color: white;
  text-align: center;
}

.hero.with-name {
  margin-bottom: auto;
}

h1 {
  margin-bottom: 1.75rem;
  font-size: clamp(2.75rem, 11cqw, 7.5rem);
  font-weight: 700;
  letter-spacing: -0.045em;
  line-height: 1.05;
  text-shadow:
    0 1px 3px rgb(4 10 28 / 0.35),
    0 0.25rem 3rem rgb(4 10 28 / 0.55);
}

.on-light h1 {
  color: #0b1226;
  text-shadow: none;
}

/* Has its own background, so that it is legible over any backdrop. */
.call-to-action {
  display: inline-flex;
  align-items: center;
  gap: 1.25rem;
  padding: 0.5rem 0.5rem 0.5rem 1.625rem;
  border: 1px solid var(--plate-line);
  border-radius: 2rem;
  background: var(--plate);
  box-shadow: 0 1rem 2.5rem -0.75rem rgb(0 0 0 / 0.55);
}

.button {
  flex: none;
  padding-inline: 1.5rem 1.25rem;
  border-radius: 1.5rem;
  outline-color: white;
  background: white;
  color: #0b0d12;
}

.button .icon {
  transition: translate 0.2s;
}

.button:hover .icon {
  translate: 0.1875rem;
}

@container screen (width < 32rem) {
  .call-to-action {
    flex-direction: column;
    align-items: stretch;
    gap: 0.875rem;
    padding: 1.125rem 0.75rem 0.75rem;
  }

  p {
    padding-inline: 1rem;
  }
}

@media (forced-colors: active) {
  h1 {
    position: static;
    width: auto;
    height: auto;
    clip-path: none;
    white-space: normal;
  }
}
</style>
