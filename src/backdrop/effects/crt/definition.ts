import { createDarkShade, createLightShade } from '../../core/color.ts'
import { defineColor, defineRange, defineToggle } from '../../core/descriptors.ts'
import { defineEffect } from '../../core/effect.ts'

export default defineEffect({
  label: 'CRT',
  settings: {
    logo: { kind: 'text', label: 'Logo', default: '', maxLength: 80, maxLines: 1 },
    text: { kind: 'text', label: 'Text', default: '', maxLength: 200000, maxLines: 2000 },
    media: { kind: 'media', label: 'Image or video', default: '', video: true },
    // After `media`, because `Frame.media` is the first media setting.
    logoImage: { kind: 'media', label: 'Logo image', default: '', video: false },
    logoSource: {
      kind: 'choice',
      label: 'Logo source',
      default: 'text',
      options: { text: 'Text', image: 'Image' },
    },
    phosphor: defineColor('Text colour', '#7fb0ff'),
    screen: defineColor('Screen colour', '#061434'),
    speed: { ...defineRange('Speed', 1, 0, 4, 0.05), rate: true },
    glow: defineRange('Glow', 1, 0, 2, 0.05),
    curvature: defineRange('Curvature', 1, 0, 2, 0.05),
    scanlines: defineRange('Scanlines', 1, 0, 2, 0.05),
    sparse: defineToggle('Sparse', false),
  },
  presets: {
    classic: { label: 'Classic', settings: {} },
    amber: { label: 'Amber', settings: { phosphor: '#ffa530', screen: '#1c0b03' } },
    green: { label: 'Green', settings: { phosphor: '#45f08c', screen: '#02150e' } },
    sparse: { label: 'Sparse', settings: { sparse: true, screen: '#070d22' } },
  },
  themed: (accent) => ({
    phosphor: createLightShade(accent, 0.72),
    screen: createDarkShade(accent, 0.18, 0.3),
  }),
  brandDefaults: ({ name, logo }) => ({ logo: name, logoImage: logo }),
  background: ({ phosphor, screen }) => `radial-gradient(${phosphor}30, ${phosphor}0c 50%, #0009), ${screen}`,
})
