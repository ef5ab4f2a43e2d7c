// The two sources that override a page's backdrop. This is in the first load, so it cannot check ids against the effects.

/** A choice of effect or preset that replaces the page's. Its ids are unvalidated: see `applyOverrides`. */
export interface BackdropOverride {
  effect?: string
  preset?: string
}

/** A visitor's stored choice. Without `paused`, the reduced motion preference decides. */
export interface VisitorChoice extends BackdropOverride {
  paused?: boolean
}

/** All that a URL can set. It holds only ids and numbers, so a link cannot put text, media or code on a page. */
export interface UrlOverride extends BackdropOverride {
  quality?: 'full'
  time?: number
}

/** Ten years: beyond any kiosk's uptime, and still precise in a double. */
const MAX_TIME_SECONDS = 10 * 365 * 86_400

/** Returns the well-typed fields of `stored`. */
export function parseVisitorChoice(stored: unknown): VisitorChoice {
  const { effect, preset, paused } = Object(stored)
  return {
    ...(typeof effect === 'string' && { effect, ...(typeof preset === 'string' && { preset }) }),
    ...(typeof paused === 'boolean' && { paused }),
  }
}

/** Reads the parameters `effect`, `preset`, `quality` and `t` of the query string `search`. */
export function parseUrlOverride(search: string): UrlOverride {
  const query = new URLSearchParams(search)
  const time = Number.parseFloat(query.get('t') ?? '')
  return {
    effect: query.get('effect') ?? undefined,
    preset: query.get('preset') ?? undefined,
    quality: query.get('quality') === 'full' ? 'full' : undefined,
    time: time >= 0 && time <= MAX_TIME_SECONDS ? time : undefined,
  }
}

/** Whether `override` names an effect or a preset. */
export const hasSelection = ({ effect, preset }: BackdropOverride) => Boolean(effect ?? preset)
