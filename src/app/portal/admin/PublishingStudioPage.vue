<script setup lang="ts">
import { shallowRef } from 'vue'
import { useSessionStore } from '@/app/stores/session.ts'
import StudioPage from '@/app/studio/StudioPage.vue'
import BackdropPublisher from './BackdropPublisher.vue'

// The studio is public, so no route guard has loaded the session. If that fails, publishing is not offered.
// The value is not updated afterwards, so that the publisher can report a session that has ended.
const isAdmin = shallowRef(false)
useSessionStore()
  .refresh()
  .then(
    (user) => (isAdmin.value = Boolean(user?.admin)),
    () => {},
  )
</script>

<template>
  <StudioPage v-slot="{ landing, login }">
    <BackdropPublisher v-if="isAdmin" :backdrops="{ landing, login }" />
  </StudioPage>
</template>
