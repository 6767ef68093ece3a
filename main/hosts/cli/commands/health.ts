import type { Command } from 'commander'
import { parseProtocol, parseWhole } from '../arguments.ts'
import type { Run } from '../session.ts'

// Loaded late, since its translations would slow the start of every command.
const loadDescriptions = (): Promise<typeof import('../describe-health.ts')> => import('../describe-health.ts')

export function healthCommands(program: Command, run: Run): void {
  program
    .command('health')
    .description('show the health of each model and provider, from its latest calls')
    .action(() =>
      run(async ({ app, workspace, output }) => {
        const { describeHealth } = await loadDescriptions()
        const { models, providers } = await app.health.report(workspace)
        const unknown = { state: 'unknown', calls: 0, failures: null } as const
        const judged = new Set([...models, ...providers].map(({ id }) => id))
        for (const { id, name, provider_id } of await app.models.list(workspace))
          if (!judged.has(id)) models.push({ id, name, provider_id, ...unknown })
        for (const { id, name } of await app.providers.list(workspace))
          if (!judged.has(id)) providers.push({ id, name, failing_models: [], ...unknown })
        output.result({ models, providers }, () => describeHealth(models, providers))
      }),
    )

  program
    .command('alerts')
    .description('list alerts, and the protocols that are paused')
    .option('--dismiss', 'dismiss the alerts that are listed', false)
    .action(({ dismiss }: { dismiss: boolean }) =>
      run(async ({ app: { health, settings }, workspace, output }) => {
        const [{ describeAlerts }, currency] = await Promise.all([loadDescriptions(), settings.get()])
        const { alerts, elsewhere } = await health.report(workspace)
        const paused = (await health.guard.rollouts(workspace)).filter(({ paused_at }) => paused_at)
        if (dismiss)
          await health.dismiss(
            workspace,
            alerts.map(({ id }) => id),
          )
        output.result({ alerts, paused, elsewhere }, () => describeAlerts({ alerts, elsewhere }, paused, currency))
      }),
    )

  program
    .command('resume')
    .argument('<protocol>', 'as `alerts` shows it', parseProtocol)
    .argument('<host>')
    .description('lift the health monitor’s pause on a protocol at a host, after 60 minutes within its thresholds')
    .action((api_protocol: string, host: string) =>
      run(async ({ app, workspace, output }) => {
        const resumed = await app.health.guard.resume({
          tenant_id: workspace,
          api_protocol,
          endpoint_host: host.toLowerCase(),
        })
        output.result(resumed, () => `${resumed.api_protocol} at ${resumed.endpoint_host} is resumed.`)
      }),
    )

  program
    .command('schedule')
    .description('retest a model on a schedule; each retest is billed as usual')
    .argument('<name>')
    .argument('<hours>', 'a whole number, or "off"', (text) => (text === 'off' ? text : parseWhole(text)))
    .option('--suite <name>', 'also run this suite, and alert when a case that passed fails')
    .option('--no-suite', 'stop running a suite with each retest')
    .option('--judge <name>', "the model that grades the suite's llm-rubric assertions")
    .action(
      (name: string, choice: number | 'off', flags: { suite?: string | false; judge?: string }, command: Command) => {
        if (flags.judge && !flags.suite) command.error('error: --judge needs --suite')
        if (flags.suite && choice === 'off') command.error('error: --suite needs a number of hours')
        return run(async ({ app, workspace, output }) => {
          const hours = choice === 'off' ? null : choice
          const { schedules, stored } = await app.suites()
          const [chosen, judge] = [flags.suite, flags.judge].map((each) => (each ? { name: each } : undefined))
          // First, so that a refusal changes nothing.
          if (chosen) await schedules.check(workspace, { name }, chosen, judge)
          await app.health.retests.schedule(workspace, { name }, hours)
          if (flags.suite !== undefined) await schedules.set(workspace, { name }, chosen, judge)
          const scheduled = (await schedules.list(workspace))[(await app.models.get(workspace, { name })).id]
          const suite = scheduled && (await stored.get(workspace, { id: scheduled.suite_id })).name
          output.result({ name, hours, suite }, () =>
            hours === null
              ? `${name} has no scheduled retests.`
              : `${name} is retested every ${hours} h${suite ? `, with the suite ${suite}` : ''}, while it is in service and the app or \`modelbay serve\` is running.`,
          )
        })
      },
    )

  program
    .command('audit')
    .description('list changes to models, routes, limits and pauses, newest first, 100 at a time')
    .option('--before <id>', 'list the entries before this one', parseWhole)
    .action(({ before }: { before?: number }) =>
      run(async ({ app, workspace, output }) => {
        const { describeAudit } = await loadDescriptions()
        const entries = await app.health.audit(workspace, before)
        output.result(entries, () => describeAudit(entries))
      }),
    )
}
