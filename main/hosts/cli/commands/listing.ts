import type { Command } from 'commander'
import { describeModel, describeModels } from '../describe-model.ts'
import type { Run } from '../session.ts'

export function listingCommands(program: Command, run: Run): void {
  program
    .command('list')
    .description("list the workspace's models")
    .action(() =>
      run(async ({ app, workspace, output }) => {
        const models = await app.models.list(workspace)
        output.result(models, () => describeModels(models))
      }),
    )

  program
    .command('show <name>')
    .description('show a model and its latest test')
    .action((name: string) =>
      run(async ({ app, workspace, output }) => {
        const model = await app.models.get(workspace, { name })
        output.result(model, () => describeModel(model))
      }),
    )
}
