import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Arch, build, type Configuration, DIR_TARGET, Platform } from 'electron-builder'
import { NOTICES, stage } from './stage.ts'
import type { Target } from './targets.ts'

export interface PackOptions {
  target: Target
  /** The folder of the built code. */
  built: string
  output: string
  /** Stops at the unpacked app, and makes no installer. */
  dir: boolean
  smoke: boolean
  overrides?: Configuration
}

/** A test build has a name of its own, and lets Playwright attach. */
const TEST_BUILD: Configuration = {
  artifactName: 'Modelbay-${version}-${os}-${arch}-smoke.${ext}',
  electronFuses: { enableNodeCliInspectArguments: true },
}

/** With a certificate, a failure to sign fails the build. Without one, Apple's chips still need an ad-hoc signature. */
function signing({ CSC_LINK, WIN_CSC_LINK }: NodeJS.ProcessEnv): Configuration {
  return {
    mac: CSC_LINK ? { forceCodeSigning: true } : { identity: '-', hardenedRuntime: false, notarize: false },
    win: { forceCodeSigning: Boolean(WIN_CSC_LINK) },
  }
}

export async function pack({ target, built, output, dir, smoke, overrides }: PackOptions): Promise<void> {
  const scratch = await mkdtemp(join(tmpdir(), 'modelbay-package-'))
  try {
    const app = await stage(target, built, scratch)
    await build({
      targets: Platform.fromString(target.os).createTarget(dir ? DIR_TARGET : null, Arch[target.cpu]),
      publish: 'never',
      // These are merged into electron-builder.yml.
      config: {
        directories: { app, output },
        extraResources: [{ from: join(app, NOTICES), to: NOTICES }],
        // False says that the native modules are in place: nothing is rebuilt, or collected from the checkout.
        beforeBuild: () => Promise.resolve(false),
        ...signing(process.env),
        ...(smoke && TEST_BUILD),
        ...overrides,
      },
    })
  } finally {
    await rm(scratch, { recursive: true, force: true })
  }
}
