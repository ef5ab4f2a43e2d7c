<script setup lang="ts">
import { startRegistration, type PublicKeyCredentialCreationOptionsJSON } from '@simplewebauthn/browser'
import { computed, ref, shallowRef } from 'vue'
import AppDialog from '@/app/components/AppDialog.vue'
import AppForm from '@/app/components/AppForm.vue'
import TextField from '@/app/components/TextField.vue'
import { t } from '@/app/i18n/index.ts'
import { useApiAction } from '@/app/portal/api/useApi.ts'
import { formatDate } from '@/app/portal/format.ts'
import { MAX_PASSKEY_NAME_LENGTH, MAX_PASSKEYS_PER_USER, type Passkey } from '@/shared/portal/account.ts'
import AccountRow from './AccountRow.vue'
import AccountSection from './AccountSection.vue'
import { parseUserAgent } from './user-agent.ts'

const { passkeys, reload } = defineProps<{ passkeys: Passkey[]; reload: () => Promise<boolean> }>()

const { run, isPending, error, clearFailure } = useApiAction({ reload })
const registrationResult = ref<'added' | 'notAdded' | 'alreadyRegistered'>()
const dialog = shallowRef<{ type: 'rename' | 'remove'; passkey: Passkey }>()
const editedName = ref('')

const sectionError = computed(() => {
  if (dialog.value) return undefined
  const result = registrationResult.value
  return result && result !== 'added' ? t(`account.passkeys.${result}`) : error.value
})

function setDialog(nextDialog?: typeof dialog.value) {
  dialog.value = nextDialog
  editedName.value = nextDialog?.passkey.name ?? ''
  registrationResult.value = undefined
  clearFailure()
}

/** Runs the browser's registration ceremony. Returns the credential, or the reason that there is none. */
async function createCredential(optionsJSON: PublicKeyCredentialCreationOptionsJSON) {
  try {
    return await startRegistration({ optionsJSON })
  } catch (error) {
    return (error as Error).name === 'InvalidStateError' ? 'alreadyRegistered' : 'notAdded'
  }
}

async function addPasskey() {
  const previousCount = passkeys.length
  let result: typeof registrationResult.value = 'added'
  const isSuccessful = await run(
    async (request) => {
      registrationResult.value = undefined
      const response = await createCredential(await request('POST /account/passkeys/options'))
      const name = parseUserAgent(navigator.userAgent).deviceName
      if (typeof response === 'string') result = response
      else await request('POST /account/passkeys/add', { body: { response, name } })
    },
    { isApplied: () => passkeys.length > previousCount },
  )
  if (isSuccessful) registrationResult.value = result
}

async function submitDialog() {
  if (!dialog.value) return
  const { id } = dialog.value.passkey
  const name = editedName.value
  const findPasskey = () => passkeys.find((passkey) => passkey.id === id)
  const isSuccessful =
    dialog.value.type === 'rename'
      ? await run((request) => request('POST /account/passkeys/rename', { body: { id, name } }), {
          isApplied: () => findPasskey()?.name === name.trim(),
        })
      : await run((request) => request('POST /account/passkeys/remove', { body: { id } }), {
          isApplied: () => !findPasskey(),
        })
  if (isSuccessful) setDialog()
}
</script>

<template>
  <AccountSection
    :title="t('account.passkeys.title')"
    :lead="t('account.passkeys.lead')"
    :success="registrationResult === 'added' ? t('account.passkeys.added') : undefined"
    :error="sectionError"
  >
    <template v-if="passkeys.length < MAX_PASSKEYS_PER_USER" #action>
      <button type="button" class="button quiet small" :aria-busy="isPending" @click="addPasskey">
        {{ t('account.passkeys.add') }}
      </button>
    </template>
    <template v-if="passkeys.length" #rows>
      <AccountRow
        v-for="passkey in passkeys"
        :key="passkey.id"
        icon="key"
        :title="passkey.name"
        :detail="t('account.passkeys.createdAt', { date: formatDate(passkey.createdAt) })"
      >
        <button type="button" class="button quiet small" @click="setDialog({ type: 'rename', passkey })">
          {{ t('account.passkeys.rename') }}
        </button>
        <button type="button" class="button quiet small" @click="setDialog({ type: 'remove', passkey })">
          {{ t('account.passkeys.remove') }}
        </button>
      </AccountRow>
    </template>

    <AppDialog
      v-if="dialog?.type === 'rename'"
      :title="t('account.passkeys.renameTitle')"
      @close="setDialog()"
    >
      <AppForm :submit="submitDialog" :submit-label="t('account.save')" :error>
        <TextField
          v-model="editedName"
          :label="t('account.passkeys.name')"
          :maxlength="MAX_PASSKEY_NAME_LENGTH"
          autocomplete="off"
          required
        />
      </AppForm>
    </AppDialog>
    <AppDialog
      v-else-if="dialog?.type === 'remove'"
      :title="t('account.passkeys.removeTitle', { name: dialog.passkey.name })"
      :lead="t('account.passkeys.removeLead')"
      @close="setDialog()"
    >
      <AppForm :submit="submitDialog" :submit-label="t('account.passkeys.remove')" :error />
    </AppDialog>
  </AccountSection>
</template>
