import { expect, test } from 'vitest'
import type { ErrorCode } from '#shared/error-codes.ts'
import type { ModelView } from '#shared/models.ts'
import type { ProbeId, VerificationRun } from '#shared/verification.ts'
import { optionalProbesOf, probesOf } from './probes.ts'

const outcome = (id: ProbeId, error_code: ErrorCode | null = null) => ({ id, success: !error_code, error_code })
const model = (verification_attempt_id: string | null, ...capabilities: object[]) =>
  ({ kind: 'chat', verification_attempt_id, capabilities }) as ModelView
const states = (view: ModelView, run?: object) => probesOf(view, run as VerificationRun).map(({ state }) => state)

const stopped = {
  running: false,
  result: { attempt_id: 'a' },
  capabilities: [outcome('text', 'MODEL_CANCELLED'), outcome('stream', 'MODEL_CANCELLED')],
}

test('a running test shows its own progress, whatever is on record', () => {
  const run = { running: true, probes: ['text', 'stream', 'json'], capabilities: [outcome('text', 'MODEL_TIMEOUT')] }
  expect(states(model('a', outcome('text'), outcome('json')), run)).toEqual(['failed', 'running', 'waiting'])
})

test('a stopped probe does not hide an earlier result', () => {
  expect(states(model('a', outcome('text')), stopped)).toEqual(['passed', 'stopped', 'untested'])
})

test('a run from before a security edit says nothing about the model', () => {
  expect(states(model(null), stopped)).toEqual(['untested', 'untested', 'untested'])
})

test('an optional probe that did not pass is no failure, and its record outlasts a test without it', () => {
  const view = model('a', outcome('image', 'MODEL_TIMEOUT'), outcome('tools'))
  const run = { running: true, probes: ['text'], capabilities: [] } as unknown as VerificationRun
  expect(optionalProbesOf(view, run).map(({ state }) => state)).toEqual(['unproven', 'untested', 'passed'])
})

test('the test of an edit leaves the saved results alone', () => {
  const view = model('a', outcome('text'))

  const edit = { running: true, replacing: true, probes: ['text'], capabilities: [outcome('text', 'MODEL_TIMEOUT')] }
  expect(states(view, edit)).toEqual(['passed', 'untested', 'untested'])
})

test('the failure of any key of a pool fails the probe, and names the key', () => {
  const view = model('a', outcome('text'), { ...outcome('text', 'MODEL_TIMEOUT'), key_position: 3 })
  expect(probesOf(view)[0]).toMatchObject({ state: 'failed', key: 3 })
})
