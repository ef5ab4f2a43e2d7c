import { createShade } from '../../core/color.ts'
import { defineEffect } from '../../core/effect.ts'

/** Has no scene and starts no worker: the CSS background is the whole effect. */
export default defineEffect({
  label: 'Plain',
  settings: {
    from: { kind: 'colour', label: 'First colour', default: '#0b1630' },
    to: { kind: 'colour', label: 'Second colour', default: '#2f4f86' },
    angle: { kind: 'range', label: 'Angle', default: 160, min: 0, max: 359, step: 1 },
    image: { kind: 'media', label: 'Image', default: '', video: false },
  },
  presets: {
    midnight: { label: 'Midnight', settings: {} },
    dusk: { label: 'Dusk', settings: { from: '#26204d', to: '#e08f76', angle: 175 } },
    paper: { label: 'Paper', settings: { from: '#f5f2ec', to: '#d5dce8' } },
    graphite: { label: 'Graphite', settings: { from: '#17181c', to: '#17181c' } },
  },
  themed: (accent) => ({ from: createShade(accent, 0.22, 0.5), to: createShade(accent, 0.52, 0.9, 12) }),
  background({ from, to, angle, image }) {
    const gradient = `linear-gradient(${angle}deg, ${from}, ${to})`
    return image ? `url(${JSON.stringify(image)}) center / cover, ${gradient}` : gradient
  },
})
