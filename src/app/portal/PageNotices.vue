<script setup lang="ts">
import { onScopeDispose } from 'vue'
import ErrorNotice from '@/app/components/ErrorNotice.vue'
import { describeFailure } from '@/app/sign-in/describe-failure.ts'
import ConfirmIdentityDialog from './api/ConfirmIdentityDialog.vue'
import { pendingReauthentication } from './api/reauthentication.ts'
import RecoveryCodesPrompt from './recovery-codes/RecoveryCodesPrompt.vue'
import { consumeDeferredFailure } from './sign-in/session-status.ts'

const deferredFailure = consumeDeferredFailure()

// A request that still waits for reauthentication must not be sent during a later visit.
onScopeDispose(() => pendingReauthentication.value?.finish(false))
</script>

<!-- Rendered at the top of every page behind the sign-in. -->
<template>
  <ErrorNotice v-if="deferredFailure" :error="describeFailure(deferredFailure)" />
  <RecoveryCodesPrompt />
  <ConfirmIdentityDialog
    v-if="pendingReauthentication"
    @confirmed="pendingReauthentication?.finish(true)"
    @close="pendingReauthentication?.finish(false)"
  />
</template>
