// For Foyer's own repository: run it after adding or removing a server file or package.
import { writeFileSync } from 'node:fs'
import { createManifest, MANIFEST_PATH } from './manifest.ts'

writeFileSync(MANIFEST_PATH, `${JSON.stringify(createManifest(), null, 2)}\n`)
