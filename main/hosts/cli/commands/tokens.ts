import type { Command } from 'commander'
import type { TokenView } from '#shared/gateway.ts'
import { each } from '../arguments.ts'
import type { Run } from '../session.ts'
import { table } from '../table.ts'

const HOW_TO_USE = `Copy this token now. It cannot be shown again.
A tool sends it as its API key. \`modelbay serve --gateway-port 0\` starts the gateway and prints its address.`

function describeTokens(tokens: readonly TokenView[]): string {
  if (tokens.length === 0) return 'No tokens yet. Add one with `modelbay token create`.'
  return table([
    ['TOKEN', 'FALLBACK', 'CREATED', 'LAST USED', 'WEB ORIGINS'],
    ...tokens.map((token) => [
      token.name,
      token.fallback ?? 'none',
      token.created_at,
      token.last_used_at ?? 'never',
      token.origins.join(' ') || 'none',
    ]),
  ])
}

export function tokenCommands(program: Command, run: Run): void {
  const token = program.command('token').description('manage the tokens with which tools use the gateway')

  token
    .command('create <name>')
    .description('make a token and show it, once')
    .option('--fallback <name>', 'the model or route that answers for unknown names')
    .option(
      '--origin <origin>',
      'let web pages of this origin use it, such as https://chat.example; repeatable',
      each(String),
    )
    .action((name: string, { fallback, origin }: { fallback?: string; origin?: string[] }) =>
      run(async ({ app, workspace, output }) => {
        const created = await app.tokens.create(workspace, { name, fallback, origins: origin })
        output.result(created, () => created.token)
        if (output.isForPeople) output.remark(HOW_TO_USE)
      }),
    )

  token
    .command('list')
    .description("list the workspace's tokens")
    .action(() =>
      run(async ({ app, workspace, output }) => {
        const tokens = await app.tokens.list(workspace)
        output.result(tokens, () => describeTokens(tokens))
      }),
    )

  token
    .command('revoke <name>')
    .description('refuse a token from its next request on')
    .action((name: string) =>
      run(async ({ app, workspace, output }) => {
        const revoked = await app.tokens.revoke(workspace, name)
        output.result(revoked, () => `The token ${revoked.name} is revoked.`)
      }),
    )
}
