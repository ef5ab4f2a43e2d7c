<script setup lang="ts">
import { useDevicePixelRatio } from '@vueuse/core'
import { useTemplateRef, watch } from 'vue'
import { useRoute } from 'vue-router'
import { useBackdrop } from '@/app/backdrop/useBackdrop.ts'
import AppCard from '@/app/components/AppCard.vue'
import LandingHero from '@/app/components/LandingHero.vue'
import { usePageTitle } from '@/app/composables/usePageTitle.ts'
import { t } from '@/app/i18n/index.ts'
import BackdropLayout from '@/app/layouts/BackdropLayout.vue'
import SignInForm from '@/app/sign-in/SignInForm.vue'
import { useStudioStore } from './store.ts'
import StudioLayout from './StudioLayout.vue'
import StudioPreview from './StudioPreview.vue'

const route = useRoute()
const studio = useStudioStore()
const { pixelRatio } = useDevicePixelRatio()
const preview = useTemplateRef('preview')
const hero = useTemplateRef('hero')
const card = useTemplateRef('card')

const { showsLogo, isLight } = useBackdrop(() => studio.backdropConfig, {
  card: () => hero.value?.callToAction ?? card.value,
  getPreview: () => ({
    brand: studio.brand,
    time: studio.fixedTimeSeconds,
    pixelRatio: pixelRatio.value * (preview.value?.zoom ?? 1),
  }),
})
usePageTitle(() => t('studio.title'))

// Reads `location`, because the router has already decoded its copy of the fragment.
watch(
  () => route.hash,
  (hash) => hash && studio.openLink(location.hash.slice(1)),
  { immediate: true },
)
</script>

<!-- The default slot appears in the export dialog, and receives the draft's backdrops. -->
<template>
  <StudioLayout>
    <StudioPreview ref="preview">
      <BackdropLayout>
        <LandingHero
          v-if="studio.page === 'landing'"
          ref="hero"
          :show-name="!showsLogo"
          :light-backdrop="isLight"
        />
        <AppCard v-else ref="card" :title="t('pages.signIn')" :lead="t('pages.signInLead')"
          ><SignInForm preview
        /></AppCard>
      </BackdropLayout>
    </StudioPreview>
    <template #publish><slot :landing="studio.draft.landing" :login="studio.draft.login" /></template>
  </StudioLayout>
</template>
