import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { parse } from 'csv-parse/sync'
import { expect, onTestFinished, test, vi } from 'vitest'
import { capable, type RecordedRequest, type Scripted } from '#e2e/support/contract-server/index.ts'
import { makeScratch, modelAt } from '#e2e/support/index.ts'
import { openHealthApp, pass, workspace } from '#main/health/testing/health-app.ts'
import { runBuiltCli, startCli } from '#main/hosts/testing/built-cli.ts'
import { createExample } from '#main/suites/example.ts'
import { HealthWording } from '#shared/health-wording.ts'
import { DOLLARS } from '#shared/money.ts'
import type { Assertion, SuiteFile } from '#shared/suite-file.ts'

const OK: Assertion = { type: 'contains', value: 'yes' }
const say = (text: string): Scripted => ({ answer: { text } })
const refusal = (status: number): Scripted => ({ error: { status, message: 'No.' }, headers: { 'retry-after': '0' } })

function suiteOf(cases: number, assert = [OK]): SuiteFile {
  const tests = Array.from({ length: cases }, (_, n) => ({ vars: { n: String(n) }, assert }))
  return { prompts: ['Case {{n}}.'], defaultTest: { vars: {}, assert: [] }, tests }
}

async function withSuite(file: SuiteFile, user_facts = {}) {
  const bay = await openHealthApp()
  const add = (name: string) =>
    bay.addInService(modelAt(bay.server, 'openai_chat_completions', { name, model: name, user_facts }))
  const [a, b] = [await add('a'), await add('b')]
  const services = await bay.app.suites()
  const suite = await services.stored.create(workspace, 'mine', file)
  const scratch = await makeScratch()
  onTestFinished(() => scratch.remove())
  bay.server.clear()
  const start = (more = {}) => services.runs.start(workspace, suite, { models: [{ id: a.id }], ...more })
  return {
    ...bay,
    ...services,
    a,
    b,
    suite,
    start,
    path: (name: string) => join(scratch.home, name),
    /** Anything but a case, such as a probe, is answered well. */
    answer: (reply: (n: number, request: RecordedRequest) => Scripted) =>
      bay.server.respond((request) => {
        const n = /Case (\d+)\./.exec(request.text)?.[1]
        return n ? reply(Number(n), request) : capable(request)
      }),
    run: async (more = {}) => {
      const { summary, ended } = await start(more)
      await ended
      return services.runs.grid(workspace, summary.id)
    },
  }
}

test('a run tells an outage from a wrong answer, logs its calls, and follows a renamed model', async () => {
  const { app, runs, a, b, answer, run, exportRun, path } = await withSuite(suiteOf(3))
  answer((n, { body }) => (body.model === 'a' ? say('yes') : [say('yes'), say('no'), refusal(400)][n]!))
  const { id } = await run({ models: [b, a], repeat: 2 })
  await app.models.edit(workspace, { id: b.id }, { name: 'renamed' })
  expect(await runs.grid(workspace, id)).toMatchObject({
    status: 'finished',
    verdicts: [
      ['passed', 'failed', 'error'],
      ['passed', 'passed', 'passed'],
    ],
    models: [
      { model_name: 'renamed', passed: 2, failed: 2, errors: 2, not_run: 0, cost: { usd: null } },
      { model_name: 'a', passed: 6 },
    ],
  })
  const { messages, results } = await runs.cell(workspace, id, 1, 0)
  expect(messages).toEqual([{ role: 'user', content: 'Case 1.' }])
  expect(results).toMatchObject([{ reply: 'no', cost_usd: null }, { reply: 'no' }])
  await exportRun(workspace, id, { path: path('run.csv') })
  const exported = parse<Record<string, string>>(await readFile(path('run.csv')), { bom: true, columns: true })
  expect(exported).toHaveLength(12)
  expect(exported[3]).toMatchObject({
    model_name: 'renamed',
    repeat: '2',
    outcome: 'failed',
    reply: 'no',
    cost_usd: '',
  })
  await app.callLog.flush()
  expect(await app.activity.call({ workspace, call_id: results[0]!.call_id! })).toMatchObject({ purpose: 'suite' })
  await app.workspaces.create('other')
  await expect(runs.grid('other', id)).rejects.toMatchObject({ details: { reason: 'suite_run_unknown' } })
})

test('what changed is told by case, across a reordering and an outage', async () => {
  const { stored, suite, answer, run } = await withSuite(suiteOf(3))
  answer((n) => say(n === 0 ? 'no' : 'yes'))
  await run()
  answer(() => refusal(400))
  expect((await run()).models).toMatchObject([{ errors: 3, regressed: 0 }])
  const reordered = { ...suite.suite, tests: suiteOf(4).tests.toReversed() }
  await stored.edit(workspace, suite, suite.revision, reordered)
  await expect(stored.edit(workspace, suite, suite.revision, suiteOf(1))).rejects.toMatchObject({
    details: { reason: 'suite_changed_meanwhile' },
  })
  answer((n) => say(n < 2 ? 'yes' : 'no'))
  expect(await run()).toMatchObject({
    before: [[null, 'passed', 'passed', 'failed']],
    models: [{ regressed: 1, fixed: 1 }],
  })
})

test('Stop keeps what has come, and a second click starts nothing', async () => {
  const { app, runs, b, a, answer, start } = await withSuite(suiteOf(5))
  answer((n) => (n < 2 ? say('yes') : { end: 'hang' }))
  const onResult = vi.fn()
  const { summary, ended } = await start({ models: [a, b], onResult })
  await expect(start()).rejects.toMatchObject({ details: { reason: 'suite_under_way' } })
  await vi.waitFor(() => expect(onResult).toHaveBeenCalledTimes(2), 5000)
  app.jobs.stop(workspace, summary.id)
  await ended
  expect(await runs.grid(workspace, summary.id)).toMatchObject({
    status: 'stopped',
    models: [{ passed: 2, errors: 0, not_run: 3 }, { not_run: 5 }],
  })
})

test('the cap holds for calls made in parallel, and needs a price', async () => {
  const priced = await withSuite(suiteOf(40), { price: { input: 0, output: 1000 } })
  priced.answer(() => ({ answer: { text: 'yes', usage: { input: 5, output: 10 } } }))
  const capped = await priced.run({ models: [priced.a, priced.b], max_cost: 0.055 })
  expect(capped).toMatchObject({ status: 'capped', models: [{ passed: 5, cost: { usd: 0.05 } }, { not_run: 40 }] })
  expect(priced.server.requests).toHaveLength(5)
  await priced.addInService(modelAt(priced.server, 'openai_chat_completions', { name: 'unpriced' }))
  await expect(priced.start({ models: [{ name: 'unpriced' }], max_cost: 1 })).rejects.toMatchObject({
    details: { reason: 'suite_cap_needs_price' },
  })
})

test("a judge must be named, has its own cost, and its outage is not the model's failure", async () => {
  const { runs, server, b, run } = await withSuite(suiteOf(1, [{ type: 'llm-rubric', value: 'Polite' }]), {
    price: { input: 1, output: 1 },
  })
  await expect(run()).rejects.toMatchObject({ details: { reason: 'suite_needs_judge' } })
  expect(server.requests).toEqual([])
  server.respond(({ body }) => say(body.model === 'b' ? '{"pass": true, "score": 1, "reason": "Kind."}' : 'Please.'))
  const judged = await run({ judge: b })
  expect(judged.verdicts).toEqual([['passed']])
  expect(judged.judge?.cost.usd).toBeGreaterThan(0)
  server.respond(({ body }) => (body.model === 'b' ? refusal(400) : say('Please.')))
  const { id } = await run({ judge: b })
  expect((await runs.cell(workspace, id, 0, 0)).results).toMatchObject([{ outcome: 'error', reply: 'Please.' }])
})

test('a scheduled suite alerts once when a case that passed fails, until it passes', async () => {
  const { app, stored, schedules, suite, a, answer, run } = await withSuite(suiteOf(3))
  await app.health.retests.schedule(workspace, a, 1)
  await schedules.set(workspace, a, suite)
  const retest = async (reply: (n: number) => Scripted) => {
    answer(reply)
    pass(61)
    await app.health.retests.runDue(new AbortController().signal)
    return app.health.alerts(workspace)
  }
  expect(await retest((n) => say(n === 0 ? 'no' : 'yes'))).toEqual([])
  const [alert] = await retest((n) => say(n < 2 ? 'no' : 'yes'))
  await stored.rename(workspace, suite, 'capitals')
  const [same, ...others] = await retest((n) => (n === 1 ? refusal(400) : say(n === 0 ? 'no' : 'yes')))
  expect([same?.id, others]).toEqual([alert?.id, []])
  expect(new HealthWording('en', DOLLARS, String).alert(same!).message).toBe(
    'a now fails a case of “capitals” that it passed before.',
  )
  answer(() => say('yes'))
  await run()
  expect(await app.health.alerts(workspace)).toEqual([])

  await stored.edit(workspace, suite, suite.revision, suiteOf(0))
  expect(await retest(() => say('yes'))).toMatchObject([{ kind: 'suite_refused' }])
  await stored.remove(workspace, suite)
  expect([await app.health.alerts(workspace), await schedules.list(workspace)]).toEqual([[], {}])
})

test('suites keep twenty runs, are in backups, and go with their workspace', async () => {
  const { app, store, stored, runs, suite, answer, run, path } = await withSuite(suiteOf(1))
  answer(() => say('yes'))
  for (let count = 0; count < 21; count++) await run()
  const history = await runs.history(workspace, suite)
  expect(history).toHaveLength(20)
  const backup = { path: path('backup'), passphrase: 'a long passphrase' }
  await app.backups.create(backup)
  await stored.remove(workspace, suite)
  await app.backups.restore(backup)
  expect((await runs.cell(workspace, history[0]!.id, 0, 0)).results).toMatchObject([{ reply: 'yes' }])

  await app.workspaces.create('trial')
  const example = await createExample(app, 'trial')
  expect(await createExample(app, 'trial')).toEqual(example)
  await (
    await runs.start('trial', example.suite, { models: example.model_ids.map((id) => ({ id })) })
  ).ended
  expect((await stored.list('trial'))[0]?.last_run?.models).toMatchObject([
    { passed: 2, failed: 1 },
    { passed: 2, failed: 1 },
  ])
  expect(await app.workspaces.remove('trial', { force: true })).toMatchObject({ suites: ['Example'] })
  expect(await store.read((db) => db.selectFrom('suite_results').select('id').execute())).toHaveLength(20)
})

test('the command line runs a file or a stored suite, and an interrupted run still writes its files', async () => {
  const { env, server, answer, path } = await withSuite(suiteOf(0))
  const [file, junit] = [path('quiz.json'), path('junit.xml')]
  await writeFile(file, JSON.stringify(suiteOf(2)))
  const cli = (...args: string[]) => runBuiltCli(args, env)
  expect(await cli('eval', file, '-m', 'a', '--csv', file, '--force')).toMatchObject({ status: 1 })
  expect(await cli('eval', file, '-m', 'a,nobody')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('nobody'),
  })
  expect(server.requests).toEqual([])

  answer(() => say('yes'))
  const repeated = await cli('eval', file, '-m', 'a', '--repeat', '3', '--json')
  expect([repeated.json().models, server.requests.length]).toMatchObject([[{ passed: 6 }], 6])
  await cli('suite', 'import', file)
  expect(await cli('suite', 'run', 'quiz', '-m', 'a', '--junit', junit)).toMatchObject({ status: 0 })
  answer((n) => say(n === 0 ? 'no' : 'yes'))
  const second = await cli('suite', 'run', 'quiz', '-m', 'a')
  expect(second).toMatchObject({ status: 1, stdout: expect.stringContaining('1 newly failing') })
  expect((await cli('suite', 'show', 'quiz')).stdout).toBe(second.stdout)

  server.clear()
  answer((n) => (n === 0 ? say('yes') : { end: 'hang' }))
  const { child, ended } = startCli(['eval', file, '-m', 'a', '--parallel', '1', '--junit', junit, '--json'], env)
  await server.received(1)
  child.kill('SIGINT')
  const stopped = await ended
  expect([stopped.status, stopped.json()]).toMatchObject([
    1,
    { status: 'stopped', models: [{ passed: 1, not_run: 1, cost_usd: null }] },
  ])
  expect(await readFile(junit, 'utf8')).toContain('Not run. The run was stopped.')
})
