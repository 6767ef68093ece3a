import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { findProgram } from '../launcher/programs.js'

interface Job {
  needs?: string[]
  if?: string
  uses?: string
  permissions?: object
  strategy?: { matrix: { os: string[] } }
  steps?: { run?: string; if?: string; env?: object }[]
}

const textOf = (name: string) => readFileSync(`.github/workflows/${name}.yml`, 'utf8')
const read = (name: string): { permissions: object; jobs: Record<string, Job> } => parse(textOf(name))
const [ci, release] = [read('ci'), read('release')]
const { publish, ...gates } = release.jobs
const jobs = [...Object.values(gates), ...Object.values(ci.jobs)]
const jobRunning = (command: string) => jobs.find((job) => job.steps?.some((s) => !s.if && s.run?.includes(command)))

test('publishing needs every other job, and none can be waved through', () => {
  expect(publish?.needs?.toSorted()).toEqual(Object.keys(gates).toSorted())
  expect(gates.ci?.uses).toBe('./.github/workflows/ci.yml')
  expect([publish, ...jobs].filter((job) => job?.if !== undefined)).toEqual([])
  expect(textOf('ci') + textOf('release')).not.toContain('continue-on-error')
})

test.each([
  'check-tree.ts',
  '.ci/run',
  'vitest run locales/parity',
  'vitest run drills',
  'check-dependencies.ts',
  'check-secrets.ts',
  'check-installs.ts',
  'live-smoke.ts',
])('a gate runs %s', (command) => {
  expect(jobRunning(command)).toBeDefined()
})

test.each(['check-upgrade.ts', 'smoke-installed.ts', 'playwright test'])('%s runs on all four platforms', (command) => {
  expect(jobRunning(command)?.strategy?.matrix.os).toEqual([
    'macos-15',
    'macos-15-intel',
    'windows-2025',
    'ubuntu-24.04',
  ])
})

test('.ci/run runs both groups of tests', () => {
  expect(readFileSync('.ci/run', 'utf8')).toMatch(/^npm test\n.* test:release$/m)
})

test('the AppImage is started before it is uploaded', () => {
  const steps = gates.installers!.steps!
  expect(steps.at(-2)).toMatchObject({ if: "runner.os == 'Linux'", run: expect.stringContaining('check-appimage.ts') })
})

test('the end-to-end gate uses Electron', () => {
  expect(jobRunning('playwright test')?.steps?.at(-1)?.env).toEqual({ MODELBAY_E2E: 'electron' })
})

test('a test build is never uploaded', () => {
  expect(JSON.stringify(jobRunning('--smoke'))).not.toContain('upload-artifact')
})

test('only publishing may write', () => {
  expect([ci.permissions, release.permissions]).toEqual([{ contents: 'read' }, { contents: 'read' }])
  expect(jobs.filter((job) => job.permissions)).toEqual([])
  expect(publish?.permissions).toEqual({ contents: 'write' })
})

test('every script that a workflow names exists', () => {
  const scripts = (textOf('ci') + textOf('release')).match(/build\/\S+\.ts/g)
  expect(scripts?.filter((path) => !existsSync(path))).toEqual([])
})

test('actionlint accepts the workflows', ({ skip }) => {
  skip(!findProgram('actionlint'), 'actionlint is not on the PATH')
  const { status, stdout } = spawnSync('actionlint', { encoding: 'utf8' })
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' })
})
