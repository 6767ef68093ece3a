import { type Command, InvalidArgumentError } from 'commander'
import { parseCount, parseNumber, parseTimeout } from '../arguments.ts'
import type { RunFlags, ReportFlags } from '../run-suite.ts'
import type { Run } from '../session.ts'
import { asArgument, counted } from '../words.ts'

const loadRunner = (): Promise<typeof import('../run-suite.ts')> => import('../run-suite.ts')
const loadDescriptions = (): Promise<typeof import('../describe-suites.ts')> => import('../describe-suites.ts')

function parseNames(text: string, earlier: string[] = []): string[] {
  const names = text.split(',').map((name) => name.trim())
  if (names.includes('')) throw new InvalidArgumentError('Expected names with commas between them.')
  return [...earlier, ...names]
}

function withReportFlags(command: Command): Command {
  return command
    .option('--junit <file>', 'also save the results as JUnit XML')
    .option('--csv <file>', 'also save the results as CSV')
    .option('--force', 'overwrite a file even if it does not hold earlier results')
}

function withRunFlags(command: Command): Command {
  return withReportFlags(
    command
      .requiredOption('-m, --models <names>', 'models or routes, with commas between them', parseNames)
      .option('--repeat <count>', 'how many times to send each case (default: 1)', parseCount)
      .option('--judge <name>', 'the model that grades llm-rubric assertions')
      .option('--max-cost <usd>', 'the most to spend on the whole run, with its judge', parseNumber)
      .option('--parallel <count>', 'the most calls at once for each provider', parseCount)
      .option('--timeout <seconds>', 'give up when an endpoint sends nothing for this long', parseTimeout),
  )
}

export function suiteCommands(program: Command, run: Run): void {
  withRunFlags(program.command('eval <file>'))
    .description('run your own test cases, from YAML, JSON or CSV, on several models')
    .action((path: string, flags: RunFlags) =>
      run(async (session) => (await loadRunner()).runSuite(session, { path }, flags)),
    )

  const suite = program.command('suite').description('manage saved suites of test cases, and their runs')

  suite
    .command('list')
    .description('list the suites, with their last runs')
    .action(() =>
      run(async ({ app, workspace, output }) => {
        const { describeSuites } = await loadDescriptions()
        const suites = await (await app.suites()).stored.list(workspace)
        output.result(suites, () => describeSuites(suites))
      }),
    )

  suite
    .command('import <file>')
    .description('save a suite from a YAML, JSON or CSV file')
    .option('--name <name>', "its name, instead of the file's")
    .option('--replace', 'update the suite of that name, which keeps its runs')
    .action((path: string, flags: { name?: string; replace?: true }) =>
      run(async ({ app, workspace, output }) => {
        const { id, name, suite: file } = await (await app.suites()).stored.importFile(workspace, path, flags)
        const cases = file.tests.length
        const next = `Run it with \`modelbay suite run ${asArgument(name)} -m MODEL\`.`
        output.result({ id, name, cases }, () => `Saved ${name}, with ${counted(cases, 'case')}. ${next}`)
      }),
    )

  suite
    .command('export <name> <file>')
    .description('write a suite as YAML')
    .option('--force', 'overwrite an existing file')
    .action((name: string, path: string, { force }: { force?: true }) =>
      run(async ({ app, workspace, output }) => {
        const saved = await (await app.suites()).stored.exportFile(workspace, { name }, { path, force })
        output.result(saved, () => `Saved ${name} as ${path}`)
      }),
    )

  withRunFlags(suite.command('run <name>'))
    .description('run a saved suite, keep its results, and show what changed since the last run')
    .action((name: string, flags: RunFlags) =>
      run(async (session) => (await loadRunner()).runSuite(session, { name }, flags)),
    )

  suite
    .command('history <name>')
    .description("list a suite's runs, newest first")
    .action((name: string) =>
      run(async ({ app, workspace, output }) => {
        const [{ describeHistory }, currency] = await Promise.all([loadDescriptions(), app.settings.get()])
        const runs = await (await app.suites()).runs.history(workspace, { name })
        output.result(runs, () => describeHistory(runs, currency))
      }),
    )

  withReportFlags(suite.command('show <name> [run]'))
    .description("show the results of a suite's last run, or of one that `history` lists")
    .action((name: string, id: string | undefined, flags: ReportFlags) =>
      run(async (session) => (await loadRunner()).showRun(session, name, id, flags)),
    )

  suite
    .command('rename <name> <new-name>')
    .description('rename a suite')
    .action((from: string, to: string) =>
      run(async ({ app, workspace, output }) => {
        const { id, name } = await (await app.suites()).stored.rename(workspace, { name: from }, to)
        output.result({ id, name }, () => `Renamed ${from} to ${name}.`)
      }),
    )

  suite
    .command('remove <name>')
    .description('delete a suite and its runs')
    .action((name: string) =>
      run(async ({ app, workspace, output }) => {
        await (await app.suites()).stored.remove(workspace, { name })
        output.result({ name }, () => `Deleted ${name} and its runs.`)
      }),
    )
}
