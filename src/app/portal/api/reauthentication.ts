import { shallowRef } from 'vue'

/** Set while requests wait for a reauthentication. `ConfirmIdentityDialog` calls `finish` with its result. */
export const pendingReauthentication = shallowRef<{
  result: Promise<boolean>
  finish(isConfirmed: boolean): void
}>()

/**
 * Opens the confirm-identity dialog. Concurrent calls share one dialog.
 *
 * @returns True after a sign-in, false if the dialog is dismissed or its page is left.
 */
export function requestReauthentication(): Promise<boolean> {
  if (!pendingReauthentication.value) {
    let resolveResult: (isConfirmed: boolean) => void
    pendingReauthentication.value = {
      result: new Promise((resolve) => (resolveResult = resolve)),
      finish(isConfirmed) {
        pendingReauthentication.value = undefined
        resolveResult(isConfirmed)
      },
    }
  }
  return pendingReauthentication.value.result
}
