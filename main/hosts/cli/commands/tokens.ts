import { type Command, InvalidArgumentError } from 'commander'
import { invalidInput } from '#shared/errors.ts'
import type { TokenSettings } from '#shared/gateway.ts'
import type { NameMap } from '#shared/name-maps.ts'
import { each, listOf } from '../arguments.ts'
import type { Run, Session } from '../session.ts'

const HOW_TO_USE = `Copy this access token now. It cannot be shown again.
Enter it as the API key in your app. \`modelbay serve --gateway-port 0\` starts the gateway and prints its address.`

const UNSETTABLE = ['budget', 'models', 'expires', 'fallback', 'maps', 'origins'] as const

interface TokenFlags extends Pick<TokenSettings, 'fallback' | 'budget' | 'per' | 'expires'> {
  origin?: string[]
  map?: NameMap[]
  models?: string[]
  unset?: (typeof UNSETTABLE)[number][][]
}

const parseUnset = listOf(UNSETTABLE, `Expected any of ${UNSETTABLE.join(', ')}.`)

function parseMap(text: string): NameMap {
  const at = text.indexOf('=')
  if (at < 0) throw new InvalidArgumentError("Expected PATTERN=NAME, such as '*haiku*=default'.")
  return { pattern: text.slice(0, at), target: text.slice(at + 1).trim() }
}

function withSettings(command: Command): Command {
  return command
    .option('--budget <usd>', 'refuse its calls once they have cost this many US dollars')
    .option('--per <period>', 'the budget’s period: day, month or total (default for a new budget: day)')
    .option('--models <names>', 'the only models and routes that it may use, separated by commas', each(String))
    .option('--expires <when>', 'a duration such as 30d or 12h, or the last day on which it works, such as 2030-12-31')
    .option('--fallback <name>', 'the model or route that answers when an app asks for an unknown model')
    .option(
      '--map <pattern=name>',
      'send model names that match the pattern to this model or route; * matches any text (repeatable)',
      each(parseMap),
    )
    .option(
      '--origin <origin>',
      'let web pages of this origin use it, such as https://chat.example (repeatable)',
      each(String),
    )
}

async function settingsFrom(
  session: Session,
  { origin, map, models, unset = [], ...flags }: TokenFlags,
): Promise<TokenSettings> {
  const settings: TokenSettings = {
    ...flags,
    origins: origin,
    maps: map,
    models: models && (await namesIn(session, models)),
  }
  for (const field of unset.flat()) {
    if (settings[field]) throw invalidInput(field, 'set_and_unset')
    settings[field] = null
  }
  return settings
}

/** Splits each list at commas, unless it is itself the name of a model or a route. */
async function namesIn({ app, workspace }: Session, lists: string[]): Promise<string[]> {
  const known = new Set(
    [...(await app.models.list(workspace)), ...(await app.routes.list(workspace))].map(({ name }) => name),
  )
  return lists
    .flatMap((list) => (known.has(list) ? [list] : list.split(',').map((name) => name.trim())))
    .filter(Boolean)
}

export function tokenCommands(program: Command, run: Run): void {
  const token = program.command('token').description('manage the access tokens that apps use to call the gateway')

  withSettings(token.command('create <name>'))
    .description('create an access token; it is shown only once')
    .action((name: string, flags: TokenFlags) =>
      run(async (session) => {
        const { app, workspace, output } = session
        const created = await app.tokens.create(workspace, { name, ...(await settingsFrom(session, flags)) })
        output.result(created, () => created.token)
        if (output.isForPeople) output.remark(HOW_TO_USE)
      }),
    )

  withSettings(token.command('edit <name>'))
    .description(
      "change an access token's limits, fallback model, model mappings or web origins; a list that you give replaces the old one",
    )
    .option('--unset <field>', `clear any of ${UNSETTABLE.join(', ')}`, each(parseUnset))
    .action((name: string, flags: TokenFlags) =>
      run(async (session) => {
        const { app, workspace, output } = session
        const { describeTokens } = await import('../describe-tokens.ts')
        const edited = await app.tokens.edit(workspace, name, await settingsFrom(session, flags))
        output.result(edited, () => describeTokens([edited]))
      }),
    )

  token
    .command('list')
    .description("list the workspace's access tokens, with their limits and what they have spent")
    .action(() =>
      run(async ({ app, workspace, output }) => {
        const { describeTokens } = await import('../describe-tokens.ts')
        const tokens = await app.tokens.list(workspace)
        output.result(tokens, () => describeTokens(tokens))
      }),
    )

  token
    .command('revoke <name>')
    .description('revoke an access token, so that it no longer works')
    .action((name: string) =>
      run(async ({ app, workspace, output }) => {
        const revoked = await app.tokens.revoke(workspace, name)
        output.result(revoked, () => `The access token ${revoked.name} is revoked.`)
      }),
    )
}
