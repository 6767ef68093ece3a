// Giving the window a file and taking one from it: by path on the desktop, and by upload and download in a browser.
import { expect, type Page } from '@playwright/test'
import { button, field } from './steps.ts'

const isBrowser = (ui: Page): boolean => ui.url().startsWith('http:')

export async function giveFile(ui: Page, label: string, path: string, ...journals: string[]): Promise<void> {
  if (!isBrowser(ui)) return field(ui, label).fill(path)
  const [chooser] = await Promise.all([ui.waitForEvent('filechooser'), button(ui, 'Choose…').click()])
  await chooser.setFiles([path, ...journals])
  await expect(field(ui, label)).not.toHaveValue('')
}

async function saveDownload(ui: Page, submit: string, path: string): Promise<void> {
  const [download] = await Promise.all([ui.waitForEvent('download'), button(ui, submit).click()])
  await download.saveAs(path)
}

export async function exportTo(ui: Page, path: string): Promise<void> {
  if (isBrowser(ui)) return saveDownload(ui, 'Download', path)
  await field(ui, 'File').fill(path)
  await button(ui, 'Export').click()
}

export async function backUpTo(ui: Page, path: string): Promise<void> {
  if (isBrowser(ui)) {
    await field(ui, 'Save to').selectOption('download')
    return saveDownload(ui, 'Back up', path)
  }
  await field(ui, 'Save as').fill(path)
  await button(ui, 'Back up').click()
}

/** Makes a browser show the desktop's fields for paths, with a system dialog that answers `chosen`. */
export async function usePaths(ui: Page, chosen?: string): Promise<void> {
  await ui.route('**/rpc/about', async (route) => {
    const { json } = (await (await route.fetch()).json()) as { json: object }
    await route.fulfill({ json: { json: { ...json, has_file_dialog: true } } })
  })
  await ui.route('**/rpc/files/choosePath', (route) => route.fulfill({ json: { json: chosen } }))
  await ui.reload()
}
