import { app as electron, Menu, nativeTheme, shell } from 'electron'
import { type App, createApp } from '#main/app.ts'
import type { Platform } from '#main/platform.ts'
import { setAppId } from './app-id.ts'
import { inBackground } from './background.ts'
import { wasStartedAtLogin } from './login-item.ts'
import { contextMenu, menuBar, type MenuActions } from './menus.ts'
import { acceptPorts } from './ports.ts'
import { keepProfileIn } from './profile.ts'
import { registerScheme, servePage } from './scheme.ts'
import { followGateway } from './tray.ts'
import { showScreen, showWindow } from './window.ts'
import { type Words, wordsIn } from './words.ts'

/** Keeps the menus and the window's frame in the chosen language and theme, whichever process changes them. */
async function followSettings(app: App): Promise<void> {
  const actions: MenuActions = {
    showScreen: (screen) => inBackground(app, showScreen(screen)),
    openDataFolder: () => inBackground(app, shell.openPath(app.platform.home)),
  }
  let words: Words
  async function apply(): Promise<void> {
    const { language, theme } = await app.settings.get()
    nativeTheme.themeSource = theme
    if (words === wordsIn(language)) return
    words = wordsIn(language)
    Menu.setApplicationMenu(Menu.buildFromTemplate(menuBar(words, process.platform, actions)))
  }
  await apply()
  app.changes.subscribe((event) => {
    if (event.type === 'changed' && ['settings', 'store'].includes(event.topic)) inBackground(app, apply())
  })
  electron.on('browser-window-created', (_, window) => {
    window.webContents.on('context-menu', (_event, target) => {
      const items = contextMenu(words, target)
      if (items.length > 0) Menu.buildFromTemplate(items).popup({ window })
    })
  })
}

export async function runWindow(platform: Platform): Promise<void> {
  keepProfileIn(platform.home, 'window')
  if (!electron.requestSingleInstanceLock()) return electron.quit()
  setAppId()
  registerScheme()
  await electron.whenReady()

  const app = await createApp(platform)
  app.watchStore()
  electron.once('will-quit', (event) => {
    event.preventDefault()
    void app.close().finally(() => electron.exit(0))
  })
  servePage()
  acceptPorts(app)
  await followSettings(app)
  await followGateway(app)
  electron.on('second-instance', () => inBackground(app, showWindow()))
  electron.on('activate', () => inBackground(app, showWindow()))
  // At login only the tray icon shows. Without the gateway there is no icon, so the window opens.
  if (!wasStartedAtLogin() || !(await app.gateway.state()).url) await showWindow()
}
