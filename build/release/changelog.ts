import { readFileSync } from 'node:fs'
import { demand } from './gate.ts'

export function notesOf(version: string): string {
  const sections = readFileSync('CHANGELOG.md', 'utf8').split(/^## /m)
  const notes = sections
    .find((section) => section.startsWith(`${version}\n`))
    ?.slice(version.length)
    .trim()
  demand(notes, `CHANGELOG.md has no notes under "## ${version}".`)
  return notes
}
