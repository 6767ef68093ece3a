import type { Command } from 'commander'
import { PRESETS } from '#main/models/presets.ts'
import type { Run, RunWithoutApp } from '../session.ts'
import { table } from '../table.ts'

export function discoverCommands(program: Command, run: Run, runWithoutApp: RunWithoutApp): void {
  program
    .command('discover <name>')
    .description("list the models that a saved model's endpoint offers")
    .action((name: string) =>
      run(async ({ app, workspace, output, signal }) => {
        output.progress('Asking the endpoint…')
        const found = await app.client.listModels(await app.models.draftForListing(workspace, { name }, {}), { signal })
        output.result(found, () => table(found.map(({ id }) => [id])) || 'The endpoint lists no models.')
      }),
    )

  program
    .command('presets')
    .description('list the providers that `add --preset` knows')
    .action(() =>
      runWithoutApp(async ({ output }) => {
        const rows = PRESETS.map(({ id, name, key_variable, endpoints }) => [
          id,
          name,
          endpoints[0]?.base_url ?? '',
          key_variable ?? '',
        ])
        output.result(PRESETS, () => table([['PRESET', 'PROVIDER', 'BASE URL', 'KEY VARIABLE'], ...rows]))
      }),
    )
}
