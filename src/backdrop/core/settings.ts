/**
 * The display name of an effect, preset, setting or option: English text, or text by locale for an effect that
 * carries its own translations.
 */
export type Label = string | ({ en: string } & Record<string, string>)

interface Setting<Kind, Value> {
  kind: Kind
  label: Label
  default: Value
}

export interface RangeSetting extends Setting<'range', number> {
  min: number
  max: number
  step: number
  /** If true, the value is integrated over time into `Frame.phases`, so a change causes no discontinuity. */
  rate?: true
}

/** The value is `#rrggbb`. */
export type ColorSetting = Setting<'colour', string>

export type ToggleSetting = Setting<'toggle', boolean>

export interface ChoiceSetting extends Setting<'choice', string> {
  options: Record<string, Label>
}

export interface TextSetting extends Setting<'text', string> {
  maxLength: number
  maxLines: number
  /** Returns an error message if `text`, which is within the limits, is invalid. */
  validate?(text: string): string | undefined
}

/** The value is the URL of an image or video, or `''` for none. */
export interface MediaSetting extends Setting<'media', string> {
  /** Whether a video is accepted as well as an image. */
  video: boolean
}

/** The value is GLSL source code. A config file gives the path of a file, which its loader reads. */
export interface ShaderSetting extends Setting<'shader', string> {
  maxLength: number
}

/** Describes one setting. Its TypeScript type, schema, studio control and documentation all derive from this. */
export type SettingDescriptor =
  RangeSetting | ColorSetting | ToggleSetting | ChoiceSetting | TextSetting | MediaSetting | ShaderSetting

export type SettingDescriptors = Record<string, SettingDescriptor>

type SettingValue<D extends SettingDescriptor> = D extends RangeSetting
  ? number
  : D extends ToggleSetting
    ? boolean
    : D extends { options: infer Options }
      ? keyof Options & string
      : string

/** A value for each setting of `D`. */
export type SettingValues<D extends SettingDescriptors = SettingDescriptors> = {
  [Name in keyof D]: SettingValue<D[Name]>
}

/** The integral over time of each `rate` setting of `D`. Reduce these doubles before passing them to a shader. */
export type Phases<D extends SettingDescriptors> = {
  [Name in keyof D as D[Name] extends { rate: true } ? Name : never]: number
}

/** Whether `text` fits `maxLength` and `maxLines`. A final line break does not count as a line. */
export const isWithinLimits = ({ maxLength, maxLines }: TextSetting, text: string) =>
  text.length <= maxLength && text.replace(/\n$/, '').split('\n').length <= maxLines

/** Returns the text of `label` for `locale`, falling back to its language subtag and then to English. */
export function getLabelText(label: Label, locale = 'en'): string {
  if (typeof label === 'string') return label
  return label[locale] ?? label[locale.replace(/-.*/, '')] ?? label.en
}
