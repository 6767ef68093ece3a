import type { Command } from 'commander'
import type { WorkspaceContents } from '#shared/fleet.ts'
import type { Run } from '../session.ts'
import { table } from '../table.ts'

export function workspaceCommands(program: Command, run: Run): void {
  const workspace = program.command('workspace').description('manage workspaces: separate sets of models and routes')

  workspace
    .command('create <name>')
    .description('add an empty workspace')
    .action((name: string) =>
      run(async ({ app, output }) => {
        const created = await app.workspaces.create(name)
        output.result(created, () => `The workspace ${created.name} is ready. Use it with --workspace.`)
      }),
    )

  workspace
    .command('list')
    .description('list the workspaces')
    .action(() =>
      run(async ({ app, output }) => {
        const all = await app.workspaces.list()
        output.result(all, () =>
          table([['WORKSPACE', 'MODELS'], ...all.map(({ name, models }) => [name, `${models}`])]),
        )
      }),
    )

  workspace
    .command('remove <name>')
    .description('delete a workspace with its routes, access tokens, suites, conversations and logged calls')
    .option('--force', 'delete its models and their API keys too')
    .action((name: string, flags: { force?: boolean }) =>
      run(async ({ app, output }) => {
        const removed = await app.workspaces.remove(name, flags)
        output.result(removed, () =>
          [`The workspace ${removed.name} is deleted.`, ...describeDeleted(removed)].join('\n'),
        )
      }),
    )
}

function describeDeleted({ models, routes, tokens, suites, conversations, calls }: WorkspaceContents): string[] {
  const parts = {
    Models: models,
    Routes: routes.join(', '),
    'Access tokens, which no longer work': tokens.join(', '),
    'Suites, with their runs': suites.join(', '),
    Conversations: conversations,
    'Logged calls': calls,
  }
  const lines = Object.entries(parts).flatMap(([label, value]) => (value ? `  ${label}: ${value}` : []))
  return lines.length > 0 ? ['Deleted with it:', ...lines] : []
}
