<script setup lang="ts">
import { useObjectUrl } from '@vueuse/core'
import { computed, ref, shallowRef, useTemplateRef, watch } from 'vue'
import AppDialog from '@/app/components/AppDialog.vue'
import AppForm from '@/app/components/AppForm.vue'
import AppIcon from '@/app/components/AppIcon.vue'
import ErrorNotice from '@/app/components/ErrorNotice.vue'
import { restoreFocus } from '@/app/composables/focus.ts'
import { t, te } from '@/app/i18n/index.ts'
import { formatCount, translateCount } from '@/app/portal/admin/format.ts'
import SelectField from '@/app/portal/admin/SelectField.vue'
import MailLanguageField from '@/app/portal/admin/users/MailLanguageField.vue'
import { toMessageKey } from '@/app/portal/format.ts'
import {
  IMPORT_INVITATIONS,
  MAX_IMPORT_BYTES,
  type ImportInvitations,
  type ImportPreview,
} from '@/shared/portal/admin.ts'
import ImportPreviewPanel from './ImportPreviewPanel.vue'
import { applyImport, fetchImportPreview } from './requests.ts'

const { reloadList } = defineProps<{ reloadList: () => Promise<boolean> }>()
defineEmits<{ close: [] }>()

const stage = ref<'editing' | 'checking' | 'importing' | 'done'>('editing')
/** A copy in memory, so that the import sends the previewed content even if the file changes on disk. */
const file = shallowRef<File>()
const preview = shallowRef<ImportPreview>()
const progress = shallowRef<{ doneCount: number; totalCount: number }>()
const error = ref<string>()
const invitations = ref<ImportInvitations>('none')
const linksFile = shallowRef<Blob>()
const linksUrl = useObjectUrl(linksFile)

const changeCount = computed(() => (preview.value?.createCount ?? 0) + (preview.value?.updateCount ?? 0))
const invitationOptions = computed(() => {
  const values = IMPORT_INVITATIONS.filter((value) => value !== 'mail' || preview.value?.canSendMail)
  return Object.fromEntries(values.map((value) => [value, t(`admin.import.invitations.${value}`)]))
})

function describeFailure(code: string) {
  if (code === 'body-too-large') return t('admin.import.problems.tooLarge')
  const key = `admin.import.failures.${toMessageKey(code)}`
  return t(te(key) ? key : 'admin.import.failures.other')
}

async function checkFile(selectedFile?: File) {
  if (!selectedFile || stage.value !== 'editing') return
  file.value = selectedFile
  preview.value = error.value = undefined
  if (selectedFile.size > MAX_IMPORT_BYTES) return void (error.value = describeFailure('body-too-large'))

  stage.value = 'checking'
  const content = await selectedFile.arrayBuffer().catch(() => undefined)
  if (content) file.value = new File([content], selectedFile.name)
  const result = content ? await fetchImportPreview(file.value) : { code: 'unreadable' }
  if ('code' in result) error.value = describeFailure(result.code)
  else preview.value = result
  stage.value = 'editing'
}

async function onFileChange({ target }: Event) {
  const input = target as HTMLInputElement
  await checkFile(input.files?.[0])
  // Selecting the corrected file under the same name must fire `change` again.
  input.value = ''
}

async function importFile({ language }: Record<string, string>) {
  if (!file.value) return
  stage.value = 'importing'
  progress.value = error.value = undefined
  const options = { invitations: invitations.value, language }
  const result = await applyImport(file.value, options, (event) => (progress.value = event))
  if (result.type !== 'failed') preview.value = result.preview
  else error.value = describeFailure(result.code === 'unreachable' ? 'response-lost' : result.code)
  if (result.type === 'done' && result.linksCsv && result.preview.createCount)
    linksFile.value = new Blob([result.linksCsv], { type: 'text/csv' })
  stage.value = result.type === 'done' ? 'done' : 'editing'
  await reloadList()
}

const content = useTemplateRef('content')
watch(stage, () => restoreFocus(content.value), { flush: 'post' })
</script>

<template>
  <AppDialog
    class="import-dialog"
    :title="t('admin.import.title')"
    :persistent="stage === 'importing'"
    wide
    @close="$emit('close')"
  >
    <div
      ref="content"
      class="content"
      tabindex="-1"
      @dragover.prevent
      @drop.prevent="checkFile($event.dataTransfer?.files[0])"
    >
      <template v-if="stage === 'done' && preview">
        <p class="notice success" role="status">
          <AppIcon name="check" />
          {{
            t('admin.import.done', {
              created: formatCount(preview.createCount),
              updated: formatCount(preview.updateCount),
            })
          }}
        </p>
        <p v-if="preview.createCount">{{ t(`admin.import.nextSteps.${invitations}`) }}</p>
        <a v-if="linksUrl" class="button primary" :href="linksUrl" download="invitations.csv">{{
          t('admin.import.downloadLinks')
        }}</a>
      </template>
      <div v-else-if="stage === 'importing'" class="progress">
        <progress
          :aria-label="t('admin.import.importing')"
          v-bind="progress && { value: progress.doneCount, max: progress.totalCount }"
        />
        <p class="hint" role="status">{{ t('admin.import.importing') }}</p>
      </div>
      <template v-else>
        <p v-if="!file" class="hint">{{ t('admin.import.instructions') }}</p>
        <label class="file" :class="{ empty: !file }">
          <input
            class="visually-hidden"
            type="file"
            accept=".csv,.tsv,.txt,text/csv"
            @change="onFileChange"
          />
          <strong v-if="file">{{ file.name }}</strong>
          <span class="button quiet small">{{
            file ? t('admin.import.chooseAgain') : t('admin.import.choose')
          }}</span>
        </label>
        <p v-if="stage === 'checking'" class="hint" role="status">{{ t('admin.import.checking') }}</p>
        <ImportPreviewPanel v-if="preview" :preview />
        <ErrorNotice :error />
        <template v-if="preview && !preview.problemCount">
          <AppForm
            v-if="changeCount"
            :submit="importFile"
            :submit-label="translateCount('admin.import.submit', changeCount)"
          >
            <template v-if="preview.createCount">
              <SelectField
                v-model="invitations"
                :label="t('admin.import.invitationsLabel')"
                :options="invitationOptions"
              />
              <MailLanguageField v-if="invitations === 'mail'" />
            </template>
          </AppForm>
          <p v-else>{{ t('admin.import.noChanges') }}</p>
        </template>
      </template>
    </div>
  </AppDialog>
</template>

<style scoped>
dialog.import-dialog.wide {
  width: min(100% - 1.5rem, 52rem);
}

.content {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 1rem;
  outline: none;
}

.file {
  position: relative;
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  justify-content: space-between;
  gap: 0.5rem;
  cursor: pointer;
}

.file.empty {
  justify-content: center;
  padding: 2.5rem 1rem;
  border: 1px dashed var(--field-line);
  border-radius: var(--radius);
}

.file:has(:focus-visible) .button {
  outline: 2px solid var(--ink);
  outline-offset: 2px;
}

progress {
  width: 100%;
  height: 1.25rem;
  accent-color: var(--accent);
}
</style>
