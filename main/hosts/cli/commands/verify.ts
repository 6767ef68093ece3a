import type { Command } from 'commander'
import type { ModelView } from '#shared/models.ts'
import { OPTIONAL_PROBES, type VerificationResult } from '#shared/verification.ts'
import { listOf, parseCount, parseTimeout } from '../arguments.ts'
import { describeModels } from '../describe-model.ts'
import { EXIT, type Run, type Session } from '../session.ts'
import { testMany } from '../test-many.ts'
import { MAX_FIXES, type TestFlags, testModel } from '../test-model.ts'
import { asArgument } from '../words.ts'

interface VerifyFlags extends TestFlags {
  all?: true
  parallel?: number
}

const parseProbes = listOf(OPTIONAL_PROBES, `Expected any of ${OPTIONAL_PROBES.join(',')}.`)

function describeVerdict(result: VerificationResult, model: ModelView): string {
  if (result.attempt_status === 'failed')
    return model.in_service ? 'Failed. It stays in service, because it passed an earlier test.' : 'Failed.'
  if (model.is_default) return 'Passed. It is in service, as the default.'
  return model.in_service
    ? 'Passed. It is in service.'
    : `Passed. Put it in service with \`modelbay enable ${asArgument(model.name)}\`.`
}

async function testOne(session: Session, name: string, flags: VerifyFlags): Promise<number> {
  const { app, workspace, output } = session
  const model = await app.models.get(workspace, { name })
  const result = await testModel(session, output, model, flags)
  const tested = await app.models.get(workspace, { id: model.id })
  output.result(result, () => describeVerdict(result, tested))
  return result.attempt_status === 'succeeded' ? EXIT.ok : EXIT.failed
}

async function testSeveral(session: Session, names: string[], flags: VerifyFlags): Promise<number> {
  const { app, workspace } = session
  const models = flags.all
    ? await app.models.list(workspace)
    : await Promise.all([...new Set(names)].map((name) => app.models.get(workspace, { name })))
  if (models.length === 0) {
    session.output.result([], () => describeModels(models))
    return EXIT.ok
  }
  return testMany(session, models, flags)
}

export function verifyCommand(program: Command, run: Run): void {
  program
    .command('verify [name...]')
    .description('test models with real requests')
    .option('--all', 'test every model of the workspace')
    .option('--activate', 'if no model is in service yet, make the first that passes the default')
    .option('--enable', 'put each model that passes in service')
    .option('--fix', `apply the suggestions of a failed test and test again, up to ${MAX_FIXES} times`)
    .option('--with <probes>', 'also test any of image,pdf,tools; a model can pass without them', parseProbes)
    .option('--timeout <seconds>', 'the time limit for each test step', parseTimeout)
    .option(
      '--parallel <number>',
      'how many tests run at once for each provider (default: 8, or 1 for a server on this computer)',
      parseCount,
    )
    .action((names: string[], flags: VerifyFlags, command: Command) => {
      const [first, ...others] = names
      if ((first === undefined) !== Boolean(flags.all)) command.error('error: give either model names or --all')
      return run((session) =>
        first !== undefined && others.length === 0
          ? testOne(session, first, flags)
          : testSeveral(session, names, flags),
      )
    })
}
