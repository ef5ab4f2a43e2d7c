// Shorthands for the most common setting descriptors. `label` is English; translations are in locale files.

/** Describes a `#rrggbb` setting. */
export const defineColor = (label: string, defaultValue: string) =>
  ({ kind: 'colour', label, default: defaultValue }) as const

/** Describes a number from `min` to `max`, inclusive. `step` is the slider's increment. */
export const defineRange = (label: string, defaultValue: number, min: number, max: number, step = 1) =>
  ({ kind: 'range', label, default: defaultValue, min, max, step }) as const

/** Describes a number from 0 to 1. */
export const defineRatio = (label: string, defaultValue: number) =>
  defineRange(label, defaultValue, 0, 1, 0.01)

/** Describes a boolean setting. */
export const defineToggle = (label: string, defaultValue: boolean) =>
  ({ kind: 'toggle', label, default: defaultValue }) as const
