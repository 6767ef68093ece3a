// The least that electron-builder takes for Electron. It can be packaged, and cannot be run.
import { mkdir, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { Configuration } from 'electron-builder'
import type { Target } from '../targets.ts'

const FUSE_SENTINEL = 'dL7pKGdnNz796PbbjQWNKmHXBZaB9tsX'
/** Version 1, then eight fuses as Electron ships them. */
const BINARY = `${FUSE_SENTINEL}\u0001\u000810110001`
const PLIST = '<?xml version="1.0" encoding="UTF-8"?><plist version="1.0"><dict></dict></plist>'
const FRAMEWORKS = 'Electron.app/Contents/Frameworks'

const FILES = {
  linux: { electron: BINARY },
  win32: { 'electron.exe': BINARY },
  darwin: {
    'Electron.app/Contents/Info.plist': PLIST,
    'Electron.app/Contents/MacOS/Electron': '',
    [`${FRAMEWORKS}/Electron Helper.app/Contents/Info.plist`]: PLIST,
    [`${FRAMEWORKS}/Electron Helper.app/Contents/MacOS/Electron Helper`]: '',
    [`${FRAMEWORKS}/Electron Framework.framework/Electron Framework`]: BINARY,
  },
}

/** Writes as much of a Windows folder as packaging reads, and gives the value for `SystemRoot`. */
export async function standInWindows(folder: string): Promise<string> {
  await mkdir(join(folder, 'System32'), { recursive: true })
  await writeFile(join(folder, 'System32/vcruntime140.dll'), '')
  return folder
}

/** Writes the runtime into `folder`, and gives the settings that use it. Only real executables can be signed or edited. */
export async function standInRuntime({ os }: Target, folder: string): Promise<Configuration> {
  for (const [path, content] of Object.entries(FILES[os])) {
    await mkdir(dirname(join(folder, path)), { recursive: true })
    await writeFile(join(folder, path), content, { mode: 0o755 })
  }
  return {
    electronDist: folder,
    disableAsarIntegrity: os === 'win32',
    mac: { identity: null },
    win: { signAndEditExecutable: false },
  }
}
