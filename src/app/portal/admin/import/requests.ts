import { toQueryString } from '@/app/portal/api/client.ts'
import { requestReauthentication } from '@/app/portal/api/reauthentication.ts'
import { useSessionStore } from '@/app/stores/session.ts'
import type { ImportEvent, ImportInvitations, ImportPreview } from '@/shared/portal/admin.ts'
import { USER_HEADER, type ApiFailureCode } from '@/shared/portal/api.ts'

const PREVIEW_TIMEOUT_MS = 120_000

type ProgressEvent = Extract<ImportEvent, { type: 'progress' }>
type FailedResult = { type: 'failed'; code: ApiFailureCode }

/** After `unreachable`, the server may still have completed the import. */
const UNREACHABLE: FailedResult = { type: 'failed', code: 'unreachable' }

/**
 * Posts `file` as the raw body, which the JSON client cannot do. Like that client, it reauthenticates once after
 * `stale-session`, and refreshes the session store after any other rejection.
 */
async function postFile(path: string, file: Blob, signal?: AbortSignal): Promise<Response | FailedResult> {
  const session = useSessionStore()
  const headers = { 'content-type': 'text/csv', [USER_HEADER]: session.user?.id ?? '' }

  async function sendRequest(): Promise<Response | FailedResult> {
    const response = await fetch(`api/${path}`, { method: 'POST', headers, body: file, signal })
    if (response.status === 413) return { type: 'failed', code: 'body-too-large' }
    return response.ok ? response : { type: 'failed', code: (await response.json()).code }
  }

  let result = await sendRequest()
  if ('code' in result && result.code === 'stale-session' && (await requestReauthentication()))
    result = await sendRequest()
  if ('code' in result) await session.refresh().catch(() => {})
  return result
}

/** Yields the value of each line of an NDJSON `stream`. */
async function* readJsonLines<Value>(stream: ReadableStream<BufferSource>): AsyncGenerator<Value> {
  const reader = stream.pipeThrough(new TextDecoderStream()).getReader()
  let partialLine = ''
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split('\n')
    lines[0] = partialLine + lines[0]
    partialLine = lines.pop() ?? ''
    for (const line of lines) if (line) yield JSON.parse(line)
  }
}

/** Resolves to what an import of `file` would do, or to the failure. Never rejects. */
export async function fetchImportPreview(file: Blob): Promise<ImportPreview | FailedResult> {
  try {
    const result = await postFile('admin/import/preview', file, AbortSignal.timeout(PREVIEW_TIMEOUT_MS))
    return 'code' in result ? result : await result.json()
  } catch {
    return UNREACHABLE
  }
}

/** Imports `file`, calls `onProgress` for each progress event, and resolves to the last event. Never rejects. */
export async function applyImport(
  file: Blob,
  options: { invitations: ImportInvitations; language?: string },
  onProgress: (event: ProgressEvent) => void,
): Promise<Exclude<ImportEvent, ProgressEvent> | FailedResult> {
  try {
    const result = await postFile(`admin/import?${toQueryString(options)}`, file)
    if ('code' in result) return result
    if (!result.body) return UNREACHABLE
    for await (const event of readJsonLines<ImportEvent>(result.body)) {
      if (event.type !== 'progress') return event
      onProgress(event)
    }
    return UNREACHABLE
  } catch {
    return UNREACHABLE
  }
}
