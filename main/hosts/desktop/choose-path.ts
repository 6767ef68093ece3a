import { BrowserWindow, dialog } from 'electron'

export async function choosePath(purpose: 'open' | 'save', name?: string): Promise<string | null> {
  // There is no window after a failed start. Electron takes `undefined` for a parent, though its types do not say so.
  const parent = BrowserWindow.getAllWindows()[0] as BrowserWindow
  if (purpose === 'save') {
    const defaultPath = name ?? `modelbay-${new Date().toISOString().slice(0, 10)}.db`
    // Linux asks before replacing a file only when told to.
    const { canceled, filePath } = await dialog.showSaveDialog(parent, {
      defaultPath,
      properties: ['showOverwriteConfirmation'],
    })
    return canceled ? null : filePath
  }
  const { filePaths } = await dialog.showOpenDialog(parent, { properties: ['openFile'] })
  return filePaths[0] ?? null
}
