import type { Command } from 'commander'
import { describeModel, describeModels } from '../describe-model.ts'
import type { Run, Session } from '../session.ts'
import { howToTest } from '../words.ts'

/** The ids that the model's endpoint offers and the workspace does not have from it yet. */
async function idsToAdd({ app, workspace, output, signal }: Session, name: string): Promise<string[]> {
  output.progress('Asking the endpoint…')
  const draft = await app.models.draftForListing(workspace, { name }, {})
  const offered = await app.client.listModels(draft, { signal })
  const { api_protocol, base_url } = draft.fields
  const siblings = (await app.models.list(workspace)).filter(
    (model) => model.api_protocol === api_protocol && model.base_url === base_url,
  )
  const present = new Set(siblings.map(({ model }) => model))
  return offered.map(({ id }) => id).filter((id) => !present.has(id))
}

export function copyCommands(program: Command, run: Run): void {
  program
    .command('duplicate <name> [new-name]')
    .description('save an untested copy of a model, with the same API keys')
    .action((name: string, newName: string | undefined) =>
      run(async ({ app, workspace, output }) => {
        const copy = await app.fleet.duplicate(workspace, { name }, newName)
        output.result(copy, () => `${describeModel(copy)}\n\nSaved. ${howToTest(copy.name)}`)
      }),
    )

  program
    .command('add-from <name> [ids...]')
    .description('add more models from a saved model’s endpoint, copying its settings; each is named after its id')
    .option('--all', 'every id that the endpoint lists and the workspace does not have yet')
    .action((name: string, ids: string[], { all = false }: { all?: boolean }, command: Command) => {
      const named = ids.length > 0
      if (all === named) command.error('error: give either model ids or --all')
      return run(async (session) => {
        const { app, workspace, output } = session
        const added = await app.fleet.addMany(workspace, { name }, all ? await idsToAdd(session, name) : ids)
        output.result(added, () =>
          added.length === 0
            ? 'The workspace already has every model that the endpoint lists.'
            : `${describeModels(added)}\n\nSaved. Next, test them with \`modelbay verify\`.`,
        )
      })
    })
}
