import { computed } from 'vue'
import type { RangeSetting } from '@/backdrop/core/settings.ts'
import { effects } from '@/backdrop/effects/index.ts'
import { useStudioStore } from './store.ts'

/** A drag across the whole preview covers this ratio of a setting's range. */
const DRAG_SENSITIVITY = 0.75

/** Maps a drag on the preview to the two settings that the effect's `orbit` names. */
export function useOrbit() {
  const studio = useStudioStore()
  const definition = computed(() => effects[studio.backdropConfig.effect])

  function startDrag({ currentTarget, pointerId, clientX: startX, clientY: startY }: PointerEvent) {
    const { orbit, settings: descriptors } = definition.value
    if (!orbit) return
    const element = currentTarget as HTMLElement
    const { width, height } = element.getBoundingClientRect()
    const startValues = studio.settings

    function getDraggedValue(name: string, dragRatio: number) {
      const { min, max, step } = descriptors[name] as RangeSetting
      const stepCount = Math.round(
        (Number(startValues[name]) + DRAG_SENSITIVITY * dragRatio * (max - min)) / step,
      )
      return Math.min(max, Math.max(min, Number((stepCount * step).toFixed(6))))
    }

    element.setPointerCapture(pointerId)
    element.onpointermove = ({ clientX, clientY }) =>
      studio.setSettings({
        [orbit.across]: getDraggedValue(orbit.across, (clientX - startX) / width),
        [orbit.down]: getDraggedValue(orbit.down, (clientY - startY) / height),
      })
    element.onlostpointercapture = () => (element.onpointermove = null)
  }

  return { canOrbit: computed(() => Boolean(definition.value.orbit)), startDrag }
}
