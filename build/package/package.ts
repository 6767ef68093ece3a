// Usage: npm run package [-- [--dir] [--smoke]]
// Builds Modelbay and makes this machine's installers in dist/release/, named Modelbay-VERSION-OS-ARCH.EXT.
//   --dir    stops at the unpacked app
//   --smoke  makes a test build in dist/test/ instead, with --protocol-smoke and the inspect fuse. Never publish it.
// macOS signs with CSC_LINK and CSC_KEY_PASSWORD, and then notarises with APPLE_ID, APPLE_APP_SPECIFIC_PASSWORD and
// APPLE_TEAM_ID. Windows signs with WIN_CSC_LINK and WIN_CSC_KEY_PASSWORD. Without them the package is unsigned.
import { rm } from 'node:fs/promises'
import { parseArgs } from 'node:util'
import { build, buildSmoke } from '../launcher/build.js'
import { pack } from './pack.ts'
import { TARGETS } from './targets.ts'

const FLAG = { type: 'boolean', default: false } as const
const { dir, smoke } = parseArgs({ options: { dir: FLAG, smoke: FLAG } }).values

const target = TARGETS.find(({ os, cpu }) => os === process.platform && cpu === process.arch)
if (!target) throw new Error(`Modelbay has no package for ${process.platform} on ${process.arch}.`)

// A workflow passes a missing secret as empty text, which electron-builder would take for a certificate's path.
for (const name of ['CSC_LINK', 'WIN_CSC_LINK']) if (!process.env[name]) delete process.env[name]

const output = smoke ? 'dist/test' : 'dist/release'
await rm(output, { recursive: true, force: true })
if (!smoke) await build()
await pack({ target, built: smoke ? await buildSmoke() : 'out', output, dir, smoke })
