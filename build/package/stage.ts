// Gathers exactly what a package holds, so that nothing else in the checkout can get in.
import { existsSync } from 'node:fs'
import { cp, mkdir, readdir, readFile, writeFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { minify } from 'vite'
import manifest from '#package' with { type: 'json' }
import { runNpm, StepFailed } from '../launcher/steps.js'
import type { Target } from './targets.ts'

export const NOTICES = 'THIRD-PARTY-NOTICES.md'

const VC_RUNTIME = 'vcruntime140.dll'
const VC_RUNTIME_NOTICE = `## ${VC_RUNTIME}\n\nPart of the Microsoft Visual C++ Redistributable. Copyright Microsoft Corporation.`
const PARTS = ['main', 'preload', 'renderer']
/** The bundler lists neither what stays outside the bundle nor what a style sheet imports. */
const UNLISTED_PACKAGES = [...Object.keys(manifest.dependencies), '@fontsource-variable/inter', 'tailwindcss']

function nativeFiles({ os, cpu, keyring }: Target): string[] {
  return [
    ...['package.json', 'lib', `prebuilds/${os}-${cpu}.node`].map((path) => `better-sqlite3/${path}`),
    ...['package.json', 'index.js'].map((path) => `@napi-rs/keyring/${path}`),
    ...['package.json', `${basename(keyring).replace('-', '.')}.node`].map((path) => `${keyring}/${path}`),
  ]
}

/** npm installs for the target rather than this machine, and checks each package against the lock. */
async function installFor({ os, cpu }: Target, folder: string): Promise<string> {
  await mkdir(folder, { recursive: true })
  for (const file of ['package.json', 'package-lock.json']) await cp(file, join(folder, file))
  const platform = [`--os=${os}`, `--cpu=${cpu}`, '--libc=glibc']
  await runNpm(['ci', '--prefix', folder, '--omit=dev', '--prefer-offline', '--loglevel=error', ...platform])
  return join(folder, 'node_modules')
}

/** The keyring's module imports this library, which a clean Windows lacks. Windows looks for it beside the module. */
async function addVisualCppRuntime(moduleFolder: string): Promise<void> {
  const source = join(process.env.SystemRoot ?? 'C:/Windows', 'System32', VC_RUNTIME)
  if (!existsSync(source)) throw new StepFailed(`${source} is missing. Install the Visual C++ Redistributable (x64).`)
  await cp(source, join(moduleFolder, VC_RUNTIME))
}

async function notices(built: string, installed: string, { os, keyring }: Target): Promise<string> {
  const bundled = PARTS.map((part) => readFile(join(built, part, NOTICES), 'utf8'))
  const licences = [
    ...UNLISTED_PACKAGES.map((name) => ({ name, file: join('node_modules', name, 'LICENSE') })),
    { name: keyring, file: join(installed, keyring, 'LICENSE.third-party.md') },
  ]
  const unlisted = licences.map(async ({ name, file }) => `## ${name}\n\n${await readFile(file, 'utf8')}`)
  const sections = (await Promise.all(bundled)).flatMap((list) => list.split(/^(?=## )/m).slice(1))
  if (os === 'win32') sections.push(VC_RUNTIME_NOTICE)
  const unique = new Set([...sections, ...(await Promise.all(unlisted))].map((section) => section.trim()))
  return `${['# Third-party software in Modelbay', ...unique].join('\n\n')}\n`
}

/** Comments and indentation are much of the core's size. Names stay, so that the log's stack frames can be read. */
async function compact(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    const path = join(folder, name)
    const options = { module: true, compress: false, mangle: false }
    const { code, errors } = await minify(path, await readFile(path, 'utf8'), options)
    if (errors[0]) throw new Error(`${name}: ${errors[0].message}`)
    await writeFile(path, code)
  }
}

/** Fills `scratch`, and gives the app's folder in it. */
export async function stage(target: Target, built: string, scratch: string): Promise<string> {
  const app = join(scratch, 'app')
  const installed = await installFor(target, join(scratch, 'installed'))
  for (const path of nativeFiles(target)) {
    await cp(join(installed, path), join(app, 'native', path), { recursive: true })
  }
  if (target.os === 'win32') await addVisualCppRuntime(join(app, 'native', target.keyring))
  for (const part of PARTS) {
    await cp(join(built, part), join(app, 'out', part), { recursive: true, filter: (path) => !path.endsWith(NOTICES) })
  }
  await compact(join(app, 'out', 'main'))
  const { name, productName, desktopName, version, description, author, homepage, type, main } = manifest
  const shipped = { name, productName, desktopName, version, description, author, homepage, type, main }
  await writeFile(join(app, 'package.json'), JSON.stringify(shipped, null, 2))
  await writeFile(join(app, NOTICES), await notices(built, installed, target))
  return app
}
