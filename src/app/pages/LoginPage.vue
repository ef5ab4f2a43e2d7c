<script setup lang="ts">
import { whenever } from '@vueuse/core'
import { ref, useTemplateRef } from 'vue'
import { useRouter } from 'vue-router'
import { portal } from '@/app/extension.ts'
import { t } from '@/app/i18n/index.ts'
import CardLayout from '@/app/layouts/CardLayout.vue'
import { getPathAfterSignIn } from '@/app/sign-in/login-route.ts'
import SignInForm from '@/app/sign-in/SignInForm.vue'
import { useSessionStore } from '@/app/stores/session.ts'
import { getReturnUrl } from '@/shared/return-url.ts'

const router = useRouter()
const session = useSessionStore()
const layout = useTemplateRef('layout')
const destination = portal?.useDestination()
const isSessionAccepted = ref(!destination?.requiresNewSignIn)

async function redirectAfterSignIn() {
  layout.value?.sendSignal('success')
  const url = await destination?.resolveUrl()
  // A link's #fragment is never sent to a server, but the browser keeps it through the redirect to this page.
  if (url) return location.replace(url.includes('#') ? url : url + location.hash)
  // `next` is read only now, because a backend restores it after a redirect to an identity provider.
  const path = getPathAfterSignIn(router, getReturnUrl(location.search))
  // handleLoadErrors shows a failed navigation.
  await router.replace(path).catch(() => {})
}

whenever(() => Boolean(session.user) && isSessionAccepted.value, redirectAfterSignIn, { immediate: true })
// The form does not wait for this. If the backend is down, submitting the form reports it.
session.refresh().catch(console.warn)
</script>

<template>
  <CardLayout
    ref="layout"
    :title="t('pages.signIn')"
    :lead="destination?.lead.value ?? t('pages.signInLead')"
    :backdrop="destination?.backdrop.value"
  >
    <SignInForm
      :login-hint="destination?.loginHint"
      @failed="layout?.sendSignal('failure')"
      @signed-in="isSessionAccepted = true"
    />
  </CardLayout>
</template>
