import { writeFileSync } from 'node:fs'
import { renderEffectsDoc } from './effects-doc.ts'

writeFileSync(new URL('../docs/effects.md', import.meta.url), renderEffectsDoc())
