import { watch } from 'vue'

const findActive = (selector: string) => document.querySelector<HTMLElement>(`${selector}:not([inert] *)`)

/** Focuses the page's `data-focus` element, or else its heading, so that a screen reader announces it. */
export function focusPage() {
  const target = findActive('[data-focus]') ?? findActive('h1')
  target?.focus()
}

/** Calls `focusPage` after each change of `source`, such as the route or the stage of a card. */
export const useHeadingFocus = (source: () => unknown) => watch(source, focusPage, { flush: 'post' })

/** Focuses `target` if the focused control was removed or disabled, which resets keyboard navigation. */
export function restoreFocus(target?: HTMLElement | null) {
  if (document.activeElement?.matches('body, :disabled')) target?.focus()
}
