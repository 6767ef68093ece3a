// Work on suites that must not hold up the thread that serves streams.
import type { Assertion, SuiteFile } from '#shared/suite-file.ts'
import { type Match, matchRegex, matchSchema } from './patterns.ts'

export async function readSuite(source: { path: string } | { text: string; file_name: string }): Promise<SuiteFile> {
  const { readSuiteFile, readSuiteText } = await import('./read-suite.ts')
  return 'path' in source ? readSuiteFile(source.path) : readSuiteText(source.text, source.file_name)
}

export function regex({ pattern, text }: { pattern: string; text: string }): Match {
  return matchRegex(pattern, text)
}

export function schema(input: { schema: NonNullable<Assertion['value']>; text: string }): Promise<Match> {
  return matchSchema(input.schema, input.text)
}
