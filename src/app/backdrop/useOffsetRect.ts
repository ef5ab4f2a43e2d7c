import { onWatcherCleanup, shallowRef, watch } from 'vue'
import type { Rect } from '@/backdrop/index.ts'

/** Tracks the rectangle of an element within its offset parent. Scrolling and CSS transforms do not affect it. */
export function useOffsetRect(getElement: () => HTMLElement | null | undefined) {
  const rect = shallowRef<Rect>()

  watch(
    getElement,
    (element) => {
      if (!element) return
      const observer = new ResizeObserver(() => {
        const { offsetLeft: x, offsetTop: y, offsetWidth: width, offsetHeight: height } = element
        if (width && height) rect.value = { x, y, width, height }
      })
      // The element also moves when an ancestor is resized.
      for (let ancestor: Element | null = element; ancestor; ancestor = ancestor.parentElement)
        observer.observe(ancestor)
      onWatcherCleanup(() => observer.disconnect())
    },
    { immediate: true, flush: 'post' },
  )

  return rect
}
