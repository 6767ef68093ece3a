// One store for each format, as the product of that time wrote it, and what it must read back as ever after.
import { join } from 'node:path'
import { type App, createApp } from '#main/app.ts'

export const FIXTURES = join(import.meta.dirname, '../../fixtures/stores')
export const EXPECTED_FILE = 'expected.json'
/** For tests alone. It never changes, since every fixture is sealed with it. */
export const FIXTURE_ENV = { MODELBAY_MASTER_KEY: Buffer.alloc(32, 1).toString('base64') }

export function fixtureName(format: number): string {
  return `format-${String(format).padStart(3, '0')}`
}

export function openApp(home: string): Promise<App> {
  return createApp({ version: '0.0.0-test', home, env: FIXTURE_ENV })
}
