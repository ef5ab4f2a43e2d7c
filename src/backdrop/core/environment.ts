import type { Point } from './protocol.ts'

/** The state of the page that a backdrop depends on. */
export interface Environment {
  /** The element's size in CSS pixels, before transforms. */
  width: number
  height: number
  pixelRatio: number
  /** Whether the tab is visible and the element intersects the viewport. */
  isVisible: boolean
  prefersReducedMotion: boolean
}

interface EnvironmentCallbacks {
  onChange(): void
  onPointer(type: 'pointer' | 'tap', point: Point): void
}

/** Observes `element` and its page until `signal` aborts. Returns an object that is kept current. */
export function observeEnvironment(
  element: HTMLElement,
  { onChange, onPointer }: EnvironmentCallbacks,
  signal: AbortSignal,
): Readonly<Environment> {
  const reducedMotionQuery = matchMedia('(prefers-reduced-motion: reduce)')
  let isIntersecting = true
  const environment = {
    width: element.offsetWidth || 1,
    height: element.offsetHeight || 1,
    get pixelRatio() {
      return devicePixelRatio
    },
    get isVisible() {
      return isIntersecting && document.visibilityState === 'visible'
    },
    get prefersReducedMotion() {
      return reducedMotionQuery.matches
    },
  }

  const resizeObserver = new ResizeObserver(() => {
    const { offsetWidth: width, offsetHeight: height } = element
    // A hidden element has no size. It keeps its last one, and so its frame.
    if (width && height) Object.assign(environment, { width, height })
    onChange()
  })
  const intersectionObserver = new IntersectionObserver((entries) => {
    isIntersecting = entries.at(-1)?.isIntersecting ?? true
    onChange()
  })
  for (const observer of [resizeObserver, intersectionObserver]) {
    observer.observe(element)
    signal.addEventListener('abort', () => observer.disconnect())
  }

  function observePixelRatio() {
    const onRatioChange = () => {
      observePixelRatio()
      onChange()
    }
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener('change', onRatioChange, {
      once: true,
      signal,
    })
  }
  observePixelRatio()
  reducedMotionQuery.addEventListener('change', onChange, { signal })
  document.addEventListener('visibilitychange', onChange, { signal })

  // The listeners are on the window, because content usually covers the backdrop.
  function forwardPointer(type: 'pointer' | 'tap', { clientX, clientY }: PointerEvent) {
    const { x, y, width, height } = element.getBoundingClientRect()
    const point = { x: (2 * (clientX - x)) / width - 1, y: 1 - (2 * (clientY - y)) / height }
    if (Math.abs(point.x) <= 1 && Math.abs(point.y) <= 1) onPointer(type, point)
  }
  addEventListener('pointermove', (event) => forwardPointer('pointer', event), { passive: true, signal })
  addEventListener('pointerdown', (event) => forwardPointer('tap', event), { passive: true, signal })

  return environment
}
