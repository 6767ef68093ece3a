// node build/release/publish.ts FOLDER
// Publishes every file in FOLDER as this version's GitHub release, with checksums and the changelog's notes.
import { createHash } from 'node:crypto'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { notesOf } from './changelog.ts'
import { demand, gate, outputOf, packageVersion } from './gate.ts'

const CHECKSUMS = 'SHA256SUMS'
const EXPECTED = [/arm64\.dmg$/, /(?<!arm64)\.dmg$/, /\.exe$/, /\.AppImage$/, /\.deb$/, /\.tgz$/, /^live-smoke\.json$/]

const sha256 = (path: string): string => createHash('sha256').update(readFileSync(path)).digest('hex')

await gate(async () => {
  const [folder] = process.argv.slice(2)
  demand(folder, 'Name the folder that holds the files to publish.')
  const names = readdirSync(folder).filter((name) => name !== CHECKSUMS)
  const missing = EXPECTED.filter((pattern) => !names.some((name) => pattern.test(name)))
  demand(missing.length === 0, `Nothing in ${folder} matches ${missing.join(', ')}.`)
  writeFileSync(join(folder, CHECKSUMS), names.map((name) => `${sha256(join(folder, name))}  ${name}\n`).join(''))
  const version = packageVersion()
  const flags = ['--verify-tag', '--title', `Modelbay ${version}`, '--notes', notesOf(version)]
  if (version.includes('-')) flags.push('--prerelease')
  const files = [...names, CHECKSUMS].map((name) => join(folder, name))
  return outputOf('gh', ['release', 'create', `v${version}`, ...flags, ...files])
})
