import { readFileSync } from 'node:fs'
import { captureBackdrop, expect, expectAccessible, expectBackdrop, test } from '../support/browser.ts'

const getButton = (page, name) => page.getByRole('button', { name, exact: true })
const selectRadio = (page, name) => page.getByRole('radio', { name, exact: true }).check()

/** Large enough that the preview is not scaled, and is aligned to whole pixels. */
const LARGE_VIEWPORT = { width: 1760, height: 1000 }

/** Returns a screenshot of the paused preview. */
async function capturePreview(page) {
  await expectBackdrop(page, 'paused')
  await page
    .locator('.device')
    .evaluate(({ style }) =>
      Object.assign(style, { borderRadius: 0, position: 'fixed', margin: 0, zIndex: 9 }),
    )
  return captureBackdrop(page, { clip: { x: 0, y: 0, width: 1280, height: 720 } })
}

test('reproduces the previewed pixels on /login from the YAML, and in the studio from the link', async ({
  page,
  start,
}) => {
  await page.setViewportSize(LARGE_VIEWPORT)
  await page.goto('/studio?t=5')
  await selectRadio(page, 'CRT')
  await selectRadio(page, 'Brand')
  await page.getByLabel('Brand colour').fill('#e11d48')
  await page.getByLabel('Logo', { exact: true }).fill('ACME')
  await page
    .getByRole('textbox', { name: 'Text', exact: true })
    .fill('our own: "lines" # here\n  星海科技, indented')
  await page.getByLabel('Speed').fill('2.5')
  await page.getByLabel('Time').fill('12')
  await getButton(page, 'Use this look').click()
  const yaml = await page.getByLabel('Merge these lines').inputValue()
  const link = await page.getByLabel('Link').inputValue()
  await getButton(page, 'Close').click()

  const { url } = await start({ config: yaml })
  const loginPage = await page.context().newPage()
  await loginPage.goto(`${url}/login?t=12`)
  await expectBackdrop(loginPage, 'paused')
  const expected = await captureBackdrop(loginPage)
  expect(expected.length).toBeGreaterThan(50_000)
  await loginPage.close()
  await expect.poll(async () => expected.equals(await capturePreview(page))).toBe(true)

  await page.goto('about:blank')
  await page.goto(link.replace('#', '?t=12#'))
  await expect.poll(async () => expected.equals(await capturePreview(page))).toBe(true)
})

test('undoes a drag of the view as one step, redoes it, and resets', async ({ page }) => {
  await page.goto('/studio?effect=ripple&t=3')
  const getSliderValues = () =>
    page.locator('.setting [type=range]').evaluateAll((inputs) => inputs.map(({ value }) => value))
  await expectBackdrop(page, 'paused')
  const initialValues = await getSliderValues()

  await page.mouse.move(300, 400)
  await page.mouse.down()
  await page.mouse.move(420, 340, { steps: 4 })
  await page.mouse.up()
  const rotatedValues = await getSliderValues()
  expect(rotatedValues.filter((value, index) => value !== initialValues[index])).toHaveLength(2)

  await getButton(page, 'Undo').click()
  expect(await getSliderValues()).toEqual(initialValues)
  await expect(getButton(page, 'Undo')).toBeDisabled()
  await page.keyboard.press('Control+Shift+Z')
  expect(await getSliderValues()).toEqual(rotatedValues)
  await getButton(page, 'Reset').click()
  await expect(page.getByRole('radio', { name: 'Clouds' })).toBeChecked()
})

test('previews both pages on both screens with an inert form, plays, and saves a PNG', async ({ page }) => {
  await page.goto('/studio?effect=crt&t=8')
  expect(
    await page.locator('[name=password]').evaluate((input) => (input.focus(), input.matches(':focus'))),
  ).toBe(false)
  await expectAccessible(page)
  await selectRadio(page, 'Landing')
  await selectRadio(page, 'Phone')
  await expect(page.locator('.hero')).toBeVisible()
  await getButton(page, 'Play').click()
  await expect(page.getByText(/^\s*[1-9]\d* fps · \d+ × \d+/)).toBeVisible()
  await getButton(page, 'Pause').click()

  await getButton(page, 'Use this look').click()
  await expectAccessible(page)
  const [download] = await Promise.all([page.waitForEvent('download'), getButton(page, 'Save PNG').click()])
  const png = readFileSync(await download.path())
  expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([780, 1688])
  expect(png.length).toBeGreaterThan(50_000)
})

test('reports an overlong text, an undecodable video and a truncated link', async ({ page }) => {
  await page.goto('/studio?effect=crt&t=8#%7B%22accent')
  await expect(page.getByRole('alert').filter({ hasText: 'link is incomplete' })).toBeVisible()

  await page.getByRole('textbox', { name: 'Text', exact: true }).evaluate((field) => {
    field.value = 'line\n'.repeat(2001)
    field.dispatchEvent(new Event('input'))
  })
  await expect(page.getByText('200,000 characters on 2,000 lines')).toBeVisible()

  await page
    .getByLabel('Choose a file')
    .first()
    .setInputFiles({ name: 'video.mp4', mimeType: 'video/mp4', buffer: Buffer.from('no video') })
  await expect(page.getByText('cannot decode it')).toBeVisible()
})

test('compiles a shader as it is typed, and shows an error at its line', async ({ page, start }) => {
  const createSource = (color) =>
    `void mainImage(out vec4 fragColor, in vec2 fragCoord) {\n  fragColor = ${color};\n}`
  const editor = page.locator('.shader-editor textarea')
  await page.setViewportSize(LARGE_VIEWPORT)
  await page.goto('/studio?effect=shader&t=1')
  await editor.fill(createSource('undeclaredColor'))
  await expect(page.getByRole('alert').filter({ hasText: 'undeclaredColor' })).toContainText('Line 2:')
  await expectBackdrop(page, 'still')
  await expect(page.locator('[data-backdrop]')).not.toHaveCSS('background-image', /stills/)
  await expectAccessible(page)

  const source = createSource('vec4(fragCoord / iResolution.xy, .5, 1.)')
  await editor.fill(source)
  await expectBackdrop(page, 'paused')
  await expect(page.getByText('Line 2:')).toBeHidden()

  await getButton(page, 'Use this look').click()
  expect(await page.getByLabel('Link').inputValue()).not.toContain('mainImage')
  const config = await page.getByLabel('Merge these lines').inputValue()
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    getButton(page, 'Save login-source.glsl').click(),
  ])
  const savedSource = readFileSync(await download.path(), 'utf8')
  expect(savedSource).toBe(source)

  const { url } = await start({ config, files: { [download.suggestedFilename()]: savedSource } })
  await page.goto(`${url}/studio?t=1`)
  await expect(editor).toHaveValue(source)
  await expectBackdrop(page, 'paused')
})

test('is not found with studio: false', async ({ page, start }) => {
  const { url } = await start({ config: 'studio: false' })
  await page.goto(`${url}/studio?effect=none`)
  await expect(page.getByRole('heading')).toHaveText('Page not found')
})
