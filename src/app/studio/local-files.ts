// Files on the visitor's machine. None is uploaded.

/** Returns a blob: URL for `file`. Its fragment holds the file name, whose extension tells a video from an image. */
export const createLocalUrl = (file: File) => `${URL.createObjectURL(file)}#${encodeURIComponent(file.name)}`

/** Returns the file name in a URL from `createLocalUrl`. For a file that the site serves, only foyer.yaml has it. */
export const getLocalFileName = (url: string) =>
  url.startsWith('blob:') ? decodeURIComponent(url.slice(url.indexOf('#') + 1)) : undefined

/** Has the browser save `blob` as `fileName`. */
export function downloadBlob(blob: Blob, fileName: string) {
  const href = URL.createObjectURL(blob)
  Object.assign(document.createElement('a'), { href, download: fileName }).click()
  URL.revokeObjectURL(href)
}
