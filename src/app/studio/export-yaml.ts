import { Document, Scalar } from 'yaml'
import { BACKDROP_PAGES, type BackdropPage } from '@/shared/page-config.ts'
import { listSettings, type Draft } from './draft.ts'
import { getLocalFileName } from './local-files.ts'

const getShaderFileName = (page: BackdropPage, settingName: string) => `${page}-${settingName}.glsl`

const createPathNode = (fileName: string) =>
  Object.assign(new Scalar(`./${fileName}`), { comment: ' copy it beside foyer.yaml' })

function createPageNode(document: Document, draft: Draft, page: BackdropPage) {
  const { effect, preset } = draft[page]
  const settings = new Map<string, unknown>()
  const comments: string[] = []
  for (const { name, value, kind } of listSettings(draft[page])) {
    const isFile = value && (kind === 'media' || kind === 'shader')
    const fileName = kind === 'shader' ? getShaderFileName(page, name) : getLocalFileName(String(value))
    if (!isFile) settings.set(name, value)
    else if (fileName) settings.set(name, createPathNode(fileName))
    else comments.push(` settings.${name}: keep the line that you have`)
  }
  const node = document.createNode({ effect, preset, settings: settings.size ? settings : undefined })
  return Object.assign(node, { comment: comments.join('\n') })
}

/** Returns `draft` as sections of foyer.yaml. The accent is included only if it differs from `currentAccent`. */
export function exportYaml(draft: Draft, currentAccent: string): string {
  const document = new Document({})
  if (draft.accent !== currentAccent) document.setIn(['brand', 'accent'], draft.accent)
  for (const page of BACKDROP_PAGES) document.setIn(['backdrop', page], createPageNode(document, draft, page))
  return document.toString({ lineWidth: 0 })
}

/** Returns the shader files that the YAML of `draft` names. */
export const listShaderFiles = (draft: Draft) =>
  BACKDROP_PAGES.flatMap((page) =>
    listSettings(draft[page])
      .filter(({ kind }) => kind === 'shader')
      .map(({ name, value }) => ({ fileName: getShaderFileName(page, name), source: String(value) })),
  )
