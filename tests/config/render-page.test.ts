import { readFileSync } from 'node:fs'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { renderPage } from '../../src/config/render-page.ts'

const TEMPLATE = readFileSync(new URL('../../index.html', import.meta.url), 'utf8')

/** Strings that have a meaning in HTML or in a replacement pattern. */
const SPECIAL_STRINGS = '</script> <b> A&B &amp; $& $\' $` <!-- </title> </head> " 星'.split(' ')

const createConfig = (brand) => ({
  brand: { accent: '#3b82f6', ...brand },
  backdrop: { landing: { effect: 'crt' }, login: { effect: 'clouds' } },
})
const listTags = (html) => html.match(/<[^\s>]*/g)
const parseInlineConfig = (html) => JSON.parse(/id="config"[^>]*>([^<]*)/.exec(html)[1])

test("escapes the brand's name in the title and in the config", async () => {
  const property = fc.property(fc.string({ unit: fc.constantFrom(...SPECIAL_STRINGS) }), (name) => {
    const config = createConfig({ name })
    const html = renderPage(TEMPLATE, config, '/')
    expect(listTags(html)).toEqual(listTags(TEMPLATE))
    expect(parseInlineConfig(html)).toEqual({ ...config, placeholders: expect.anything() })
    const title = /<title>([^<]*)/.exec(html)[1]
    expect(title.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))).toBe(name)
  })
  await fc.assert(property, { seed: 1 })
})

test("sets the base path, and links the brand's style sheet after the app's", () => {
  const builtTemplate = TEMPLATE.replace('</head>', '<link rel="stylesheet" href="./assets/app.css"></head>')
  const html = renderPage(builtTemplate, createConfig({ name: 'Acme', css: 'files/1.css' }), '/auth/')
  expect(html).toMatch(/<base href="\/auth\/".*assets\/app.css.*href="files\/1.css" \/><\/head>/s)
})

test("inlines each page's placeholder", () => {
  const { placeholders } = parseInlineConfig(renderPage(TEMPLATE, createConfig({ name: 'Acme' }), '/'))
  expect(placeholders.landing.posterUrl).toBe('stills/crt-classic.small.webp')
  expect(placeholders.login.posterUrl).toBe('stills/clouds-day.small.webp')
})
