import { type Command, Option } from 'commander'
import { invalidInput } from '#shared/errors.ts'
import type { KeptMend } from '#shared/mends.ts'
import { describeMend } from '../describe-model.ts'
import { EXIT, type Run } from '../session.ts'
import { table } from '../table.ts'
import { testAndReplace } from '../test-model.ts'
import { counted } from '../words.ts'

interface MendsFlags {
  clear?: string | true
  makePermanent?: string
}

function describeMends(mends: readonly KeptMend[]): string {
  if (mends.length === 0) return 'This model has no automatic fixes.'
  return table([['ID', 'SINCE', 'AUTOMATIC FIX'], ...mends.map((mend) => [mend.id, mend.kept_at, describeMend(mend)])])
}

export function mendsCommand(program: Command, run: Run): void {
  program
    .command('mends <name>')
    .description('list a model’s automatic fixes: changes that Modelbay makes so that its endpoint accepts requests')
    .option('--clear [id]', 'clear one automatic fix, or all of them')
    .addOption(
      new Option(
        '--make-permanent <id>',
        'test the model with this fix, and save it as an option if the test passes',
      ).conflicts('clear'),
    )
    .action((name: string, { clear, makePermanent }: MendsFlags) =>
      run(async (session) => {
        const { app, workspace, output } = session
        const model = await app.models.get(workspace, { name })
        const mends = await app.mends.list(workspace, { id: model.id })
        const id = makePermanent ?? (clear === true ? undefined : clear)
        const chosen = mends.filter((mend) => id === undefined || mend.id === id)
        if (id !== undefined && chosen.length === 0) throw invalidInput('id', 'mend_unknown')
        if (makePermanent !== undefined)
          return testAndReplace(session, model, { ...chosen[0]?.patch, expected_revision: model.config_revision })
        if (clear !== undefined) await app.mends.clear(workspace, { id: model.id }, id)
        output.result(chosen, () =>
          clear === undefined
            ? describeMends(chosen)
            : `Cleared ${counted(chosen.length, 'automatic fix', 'automatic fixes')}.`,
        )
        return EXIT.ok
      }),
    )
}
