import { accessSync, constants } from 'node:fs'
import { delimiter, join } from 'node:path'

const EXECUTABLE_NAMES = ['chromium', 'chromium-browser', 'google-chrome']

/** Stops Chromium from making network requests of its own. */
const OFFLINE_FLAGS = [
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
]

/** Flags for software WebGL and compositing, as on a virtual desktop. The pixels are the same on every machine. */
export const SOFTWARE_WEBGL = [
  '--use-gl=angle',
  '--use-angle=swiftshader',
  '--enable-unsafe-swiftshader',
  '--disable-gpu-compositing',
]

/** Flags for a browser with no WebGL. */
export const NO_WEBGL = ['--disable-gpu', '--disable-software-rasterizer']

function isExecutable(path: string) {
  try {
    accessSync(path, constants.X_OK)
    return true
  } catch {
    return false
  }
}

/** Returns CHROME_PATH or a Chromium on PATH. If it returns undefined, Playwright uses its own download. */
export function findChromium() {
  const directories = process.env.PATH?.split(delimiter) ?? []
  const candidates = EXECUTABLE_NAMES.flatMap((name) => directories.map((directory) => join(directory, name)))
  return process.env.CHROME_PATH ?? candidates.find(isExecutable)
}

/** Returns the options for Playwright's `chromium.launch`. */
export function getLaunchOptions(flags = SOFTWARE_WEBGL) {
  return { executablePath: findChromium(), args: [...flags, ...OFFLINE_FLAGS] }
}
