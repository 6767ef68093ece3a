// Runs this platform's installer for real, so it belongs on a machine that will be thrown away.
import { readdirSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { makeScratch } from '#e2e/support/scratch.ts'
import { demand, outputOf } from './gate.ts'

interface Platform {
  /** Matches the name of the installer for this processor. */
  file: RegExp
  /** Gives the installed executable. */
  install(file: string): Promise<string>
}

const PLATFORMS: Partial<Record<NodeJS.Platform, Platform>> = {
  linux: {
    file: /\.deb$/,
    async install(file) {
      await outputOf('sudo', ['apt-get', 'install', '--yes', '--reinstall', '--allow-downgrades', file])
      return '/opt/Modelbay/modelbay'
    },
  },
  darwin: {
    file: process.arch === 'arm64' ? /arm64\.dmg$/ : /(?<!arm64)\.dmg$/,
    async install(file) {
      const app = '/Applications/Modelbay.app'
      await using volume = await makeScratch()
      await outputOf('hdiutil', ['attach', '-nobrowse', '-readonly', '-mountpoint', volume.home, file])
      try {
        await rm(app, { recursive: true, force: true })
        await outputOf('ditto', [join(volume.home, 'Modelbay.app'), app])
      } finally {
        await outputOf('hdiutil', ['detach', '-force', volume.home])
      }
      return join(app, 'Contents/MacOS/Modelbay')
    },
  },
  win32: {
    file: /\.exe$/,
    async install(file) {
      await outputOf(file, ['/S'])
      return join(String(process.env.LOCALAPPDATA), 'Programs/Modelbay/Modelbay.exe')
    },
  },
}

export async function installFrom(folder: string): Promise<string> {
  const platform = PLATFORMS[process.platform]
  demand(platform, `There is no installer for ${process.platform}.`)
  const [file, ...others] = readdirSync(folder).filter((name) => platform.file.test(name))
  demand(file && others.length === 0, `${folder} must hold exactly one installer for this platform.`)
  return platform.install(resolve(folder, file))
}
