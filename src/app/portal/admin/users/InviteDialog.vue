<script setup lang="ts">
import { ref, shallowRef } from 'vue'
import AppDialog from '@/app/components/AppDialog.vue'
import AppForm from '@/app/components/AppForm.vue'
import TextField from '@/app/components/TextField.vue'
import { config } from '@/app/config.ts'
import { t } from '@/app/i18n/index.ts'
import { parseGroups } from '@/app/portal/admin/groups/group-list.ts'
import GroupsField from '@/app/portal/admin/groups/GroupsField.vue'
import { useApiAction } from '@/app/portal/api/useApi.ts'
import type { IssuedLink } from '@/shared/portal/admin.ts'
import IssuedLinkPanel from './IssuedLinkPanel.vue'
import MailLanguageField from './MailLanguageField.vue'

const { reloadList } = defineProps<{ reloadList: () => Promise<boolean> }>()
defineEmits<{ close: [] }>()

const { run, failure, error } = useApiAction({ reload: reloadList })
const link = shallowRef<IssuedLink>()
const groupsText = ref('')

const inviteUser = ({ name = '', email = '', username, admin, language }: Record<string, string>) =>
  run(async (request) => {
    const body = {
      name,
      email,
      username,
      groups: parseGroups(groupsText.value),
      admin: Boolean(admin),
      language,
    }
    link.value = await request('POST /admin/users', { body })
  })
</script>

<template>
  <AppDialog :title="t('users.inviteTitle')" @close="$emit('close')">
    <IssuedLinkPanel v-if="link" :link />
    <AppForm
      v-else
      :submit="inviteUser"
      :submit-label="config.signIn?.reset ? t('users.sendInvitation') : t('users.createLink')"
      :error="failure?.code === 'unreachable' ? t('users.inviteResponseLost') : error"
      autocomplete="off"
    >
      <TextField :label="t('users.name')" name="name" maxlength="100" required />
      <TextField :label="t('users.email')" name="email" inputmode="email" autocapitalize="none" required />
      <TextField :label="t('users.username')" name="username" autocapitalize="none" />
      <GroupsField v-model="groupsText" />
      <MailLanguageField />
      <label class="check"><input type="checkbox" name="admin" />{{ t('users.grantAdmin') }}</label>
    </AppForm>
  </AppDialog>
</template>
