import { execFile, spawnSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { extractAll } from '@electron/asar'
import { FuseV1Options, getCurrentFuseWire } from '@electron/fuses'
import { Arch, build, Platform } from 'electron-builder'
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest'
import { PROTOCOL_IDS, startContractServer, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import { makeScratch } from '#e2e/support/scratch.ts'
import { SMOKE_TOKEN } from '#main/hosts/smoke/token.ts'
import { runBuiltCli } from '#main/hosts/testing/built-cli.ts'
import { wordPdf } from '#main/verification/word-pdf.ts'
import { buildSmoke } from '../../build/launcher/build.js'
import { run } from '../../build/launcher/programs.js'
import { pack } from '../../build/package/pack.ts'
import { type Target, TARGETS } from '../../build/package/targets.ts'
import { standInRuntime, standInWindows } from '../../build/package/testing/stand-in-runtime.ts'

const SMOKE_MARKS = [SMOKE_TOKEN, 'modelbay-smoke-', 'The smoke takes']
const HARDENED = ['EnableEmbeddedAsarIntegrityValidation', 'OnlyLoadAppFromAsar']
const SHIPPED = [
  /^package\.json$/,
  /^out\/main\/[^/]+\.js$/,
  /^out\/preload\/index\.cjs$/,
  /^out\/renderer\/(index\.html|assets\/[^/]+\.(js|css|woff2|svg))$/,
  /^node_modules\/(better-sqlite3|@napi-rs\/keyring[^/]*)\/(package\.json|index\.js|lib\/.+\.js|.+\.(node|dll))$/,
]

const scratch = await makeScratch()
afterAll(() => scratch.remove())
if (process.platform !== 'win32') vi.stubEnv('SystemRoot', await standInWindows(join(scratch.home, 'Windows')))

const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => statSync(join(folder, path)).isFile())
    .map((path) => path.replaceAll('\\', '/'))

/** Packages on the stand-in runtime, and unpacks the archive outside the checkout. */
async function packaged(target: Target, built: string, smoke: boolean) {
  const { os, cpu } = target
  const folder = join(scratch.home, `${os}-${cpu}-${smoke}`)
  const output = join(folder, 'output')
  const overrides = await standInRuntime(target, join(folder, 'runtime'))
  await pack({ target, built, output, dir: true, smoke, overrides })

  const bundle = `${cpu === 'x64' ? 'mac' : 'mac-arm64'}/Modelbay.app`
  const program = { darwin: bundle, win32: 'win-unpacked/Modelbay.exe', linux: 'linux-unpacked/modelbay' }[os]
  const executable = join(output, program)
  const resources = join(executable, os === 'darwin' ? 'Contents/Resources' : '../resources')
  const unpacked = join(folder, 'unpacked')
  extractAll(join(resources, 'app.asar'), unpacked)
  const files = filesIn(unpacked)
  const scripts = files.filter((path) => path.endsWith('js')).map((path) => readFileSync(join(unpacked, path), 'utf8'))
  const wire = Object.entries(await getCurrentFuseWire(executable))
  return {
    resources,
    unpacked,
    files,
    smokeMarks: SMOKE_MARKS.filter((mark) => scripts.some((script) => script.includes(mark))),
    fusesOn: wire.filter(([, state]) => state === '1'.charCodeAt(0)).map(([fuse]) => FuseV1Options[Number(fuse)]),
  }
}

type Packaged = Awaited<ReturnType<typeof packaged>>

describe.each(TARGETS)('the release package for $os on $cpu', (target) => {
  let app: Packaged
  beforeAll(async () => void (app = await packaged(target, 'out', false)), 180_000)

  it('holds built code alone, in under 20 MB with its native modules', async ({ annotate }) => {
    expect(app.files.filter((path) => !SHIPPED.some((pattern) => pattern.test(path)))).toEqual([])
    expect(app.files).toEqual(
      expect.arrayContaining(['out/main/desktop.js', 'out/preload/index.cjs', 'out/renderer/index.html']),
    )
    const archive = filesIn(app.resources).filter((path) => path.startsWith('app.asar'))
    const megabytes = archive.reduce((sum, path) => sum + statSync(join(app.resources, path)).size, 0) / 1e6
    await annotate(`${megabytes.toFixed(1)} MB`)
    expect(megabytes).toBeLessThan(20)
  })

  it("holds only its own platform's binaries, outside the archive where they can be loaded", () => {
    const binaries = [
      `node_modules/${target.keyring}/${basename(target.keyring).replace('-', '.')}.node`,
      `node_modules/better-sqlite3/prebuilds/${target.os}-${target.cpu}.node`,
    ]
    expect(app.files.filter((path) => path.endsWith('.node')).toSorted()).toEqual(binaries)
    expect(binaries.filter((path) => existsSync(join(app.resources, 'app.asar.unpacked', path)))).toEqual(binaries)
  })

  it('has hardened fuses', () => expect(app.fusesOn).toEqual(HARDENED))

  it("holds neither the smoke's code nor its token", () => expect(app.smokeMarks).toEqual([]))

  it('carries the licences of what it bundles', () => {
    const notices = readFileSync(join(app.resources, 'THIRD-PARTY-NOTICES.md'), 'utf8')
    const names = [
      'undici',
      // Only the worker thread's bundle has these three.
      'js-yaml',
      'unpdf',
      'PDFJS',
      'react',
      'better-sqlite3',
      '@fontsource-variable/inter',
    ]
    expect(notices.match(/(?<=^## )\S+/gm)).toEqual(expect.arrayContaining(names))
  })

  if (target.os === 'win32') {
    it('has each Visual C++ library that a module imports beside that module', () => {
      const onDisk = (path: string) => join(app.resources, 'app.asar.unpacked', path)
      const imports = app.files
        .filter((path) => path.endsWith('.node'))
        .flatMap((path) => {
          const names = readFileSync(onDisk(path), 'latin1').match(/(vcruntime|msvcp)\w+\.dll/gi) ?? []
          return names.map((name) => join(dirname(path), name.toLowerCase()))
        })
      expect(imports).not.toEqual([])
      expect(imports.filter((path) => !existsSync(onDisk(path)))).toEqual([])
    })
  }

  if (target.os === 'linux') {
    it('gives the AppImage a desktop entry that leaves the sandbox on', async () => {
      let computed: unknown
      await build({
        targets: Platform.LINUX.createTarget('AppImage', Arch.x64),
        prepackaged: dirname(app.resources),
        publish: 'never',
        config: { directories: { output: join(scratch.home, 'appimage') } },
        // True stops before the AppImage's tools are downloaded.
        effectiveOptionComputed: async (options) => Boolean((computed = options)),
      })
      expect(computed).toEqual({
        desktopFileName: 'modelbay.desktop',
        desktop: expect.stringContaining('\nExec=AppRun %U\n'),
      })
    })
  }

  if (target.os === 'darwin') {
    it('has our icon, and says why it uses the local network', () => {
      expect(readFileSync(join(app.resources, 'icon.icns')).equals(readFileSync('build/icons/icon.icns'))).toBe(true)
      expect(readFileSync(join(app.resources, '../Info.plist'), 'utf8')).toContain('NSLocalNetworkUsageDescription')
    })
  }
})

it('refuses the smoke in a release build, and sends nothing', async () => {
  await using server = await startContractServer()
  const flags = ['--protocol-smoke', 'openai_responses', '--base-url', server.origin]
  const { status, stderr } = await runBuiltCli(flags, scratch.env)
  expect({ status, requests: server.requests }).toEqual({ status: 2, requests: [] })
  expect(stderr).toContain('--protocol-smoke')
})

const ownTarget = TARGETS.find(({ os, cpu }) => os === process.platform && cpu === process.arch)

describe.skipIf(!ownTarget)("this machine's test package, where it is one of the targets", () => {
  const entry = join(scratch.home, 'entry.mjs')
  let app: Packaged

  beforeAll(async () => {
    app = await packaged(ownTarget!, await buildSmoke(join(scratch.home, 'smoke')), true)
    const cli = `./${basename(join(app.unpacked, '..'))}/unpacked/out/main/cli.js`
    writeFileSync(entry, `import { runCli } from '${cli}'\nprocess.exitCode = await runCli(process.argv.slice(2))`)
  }, 180_000)

  const smokeThrough = (...command: string[]) =>
    spawnSync(process.execPath, ['build/package/smoke.ts', process.execPath, ...command], { encoding: 'utf8' })

  it('holds the smoke, and lets Playwright attach', () => {
    expect(app.smokeMarks).toEqual(SMOKE_MARKS)
    expect(app.fusesOn).toEqual(['EnableNodeCliInspectArguments', ...HARDENED])
  })

  it('passes the smoke for every protocol under Node', () => {
    const stdout = PROTOCOL_IDS.map((protocol) => `${protocol} passed\n`).join('')
    expect(smokeThrough(entry)).toMatchObject({ status: 0, stdout, stderr: '' })
  })

  it('starts its worker thread from the packed files alone', () => {
    const options = { env: { ...scratch.env, MODELBAY_HOME: join(scratch.home, 'data') }, encoding: 'utf8' } as const
    const modelbay = (...args: string[]) =>
      JSON.parse(spawnSync(process.execPath, [entry, ...args, '--json'], options).stdout)
    expect(modelbay('restore', modelbay('backup').path)).toMatchObject({ workspaces: 1, calls: 0 })
  })

  it("reads a PDF's text from the packed files alone", async () => {
    await using server = await startContractServer()
    const refusal = { error: { status: 400, message: 'PDF input is not supported' } }
    server.respond(({ text }) => (text.includes('JVBER') ? refusal : undefined))
    const env = { ...scratch.env, MODELBAY_HOME: join(scratch.home, 'pdf'), KEY: TEST_KEY }
    const modelbay = (...args: string[]) => promisify(execFile)(process.execPath, [entry, ...args], { env })
    const [pdf, protocol] = [join(scratch.home, 'tide.pdf'), 'openai_chat_completions'] as const
    writeFileSync(pdf, wordPdf('High water'))
    const endpoint = ['--protocol', protocol, '--base-url', server.baseUrl(protocol), '--key-env', 'KEY']
    await modelbay('add', 'text', ...endpoint, '--model', 'm')
    await modelbay('verify', 'text', '--activate')
    await modelbay('ask', '--file', pdf, 'When?')
    expect(server.requests.at(-1)?.text).toContain('High water')
  })

  it('is not mistaken for a program that exits 0 and does nothing', () => {
    expect(smokeThrough('--eval', '0', '--')).toMatchObject({ status: 1, stdout: expect.stringContaining('no report') })
  })

  it('fails, without the token in its report, where the server refuses and repeats it', async () => {
    await using server = await startContractServer({ key: SMOKE_TOKEN })
    server.respond(() => ({ error: { status: 401, message: `Wrong key ${SMOKE_TOKEN}` } }))
    const file = join(scratch.home, 'report.json')
    const flags = ['--protocol-smoke', 'openai_responses', '--base-url', server.origin, '--report', file]
    expect(await run(process.execPath, [entry, ...flags], { stdio: 'ignore', env: scratch.env })).toBe(1)
    const report = readFileSync(file, 'utf8')
    expect(JSON.parse(report).capabilities[0]).toMatchObject({ id: 'text', success: false })
    expect(report).not.toContain(SMOKE_TOKEN)
  })
})
