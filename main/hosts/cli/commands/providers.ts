import { type Command, InvalidArgumentError, Option } from 'commander'
import { presetEndpoint } from '#main/models/presets.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { ModelKind } from '#shared/models.ts'
import { type NewProvider, presetUrls, type ProviderPatch, type ProviderView, withBaseUrl } from '#shared/providers.ts'
import { each, parseCount, parseProtocol, parseTimeout } from '../arguments.ts'
import { remarkOnDependents } from '../dependents.ts'
import { describeModels, keysOf } from '../describe-model.ts'
import {
  type ConnectionFlags,
  credentialsOf,
  numberIn,
  overPreset,
  PRESET_HELP,
  withConnectionFlags,
} from '../model-flags.ts'
import { EXIT, type Run, type Session } from '../session.ts'
import { table } from '../table.ts'
import { describeTally, outcomesOf, replaceProvider } from '../test-many.ts'
import { asArgument, counted } from '../words.ts'
import { balanceCommand } from './balance.ts'

interface AddFlags extends ConnectionFlags {
  priceMultiplier?: number
}

interface EditFlags extends AddFlags {
  unset?: ProviderPatch[]
  replaceKey?: number
  verify?: true
  partial?: true
  parallel?: number
  timeout?: number
}

function withProviderFlags(command: Command): Command {
  const help = 'what the provider charges, as a multiple of the built-in prices, such as 0.8'
  return withConnectionFlags(command).option('--price-multiplier <number>', help, numberIn)
}

function describeService({ models }: ProviderView): string {
  return `${models.filter(({ in_service }) => in_service).length} of ${models.length} in service`
}

function describeProvider(provider: ProviderView): string {
  return table([
    ['Name', provider.name],
    ...Object.entries(provider.base_urls).map(([protocol, url]) => ['Base URL', `${url} (${protocol})`]),
    ['Keys', keysOf(provider)],
    ...(provider.header_names.length > 0 ? [['Headers', provider.header_names.join(', ')]] : []),
    ...(provider.price_multiplier === 1 ? [] : [['Price multiplier', String(provider.price_multiplier)]]),
    ['Models', describeService(provider)],
    ...provider.models.map(({ name, in_service }) => ['', in_service ? name : `${name} (out of service)`]),
  ])
}

function describeProviders(providers: readonly ProviderView[]): string {
  if (providers.length === 0) return 'No providers yet. Add one with `modelbay provider add`.'
  return table([
    ['PROVIDER', 'HOST', 'KEYS', 'MODELS'],
    ...providers.map((provider) => [provider.name, provider.host, keysOf(provider), describeService(provider)]),
  ])
}

async function newProviderOf(name: string, flags: ConnectionFlags, session: Session): Promise<NewProvider> {
  const { preset: id, protocol = '', baseUrl } = flags
  const credentials = await credentialsOf(flags, session)
  if (id === undefined) return { ...credentials, name, base_urls: { [protocol]: baseUrl ?? '' } }
  const { preset, endpoint } = presetEndpoint(id, flags.protocol)
  const { headers, no_key } = overPreset(id, { ...credentials, api_protocol: flags.protocol })
  const base_urls = withBaseUrl(presetUrls(preset, endpoint), endpoint.api_protocol, baseUrl ?? endpoint.base_url)
  return { ...credentials, headers, no_key, name, preset: preset.id, base_urls }
}

/** Without `protocol`, `url` replaces every Base URL if they are all equal, and otherwise those with the same path. */
function baseUrlsOf({ base_urls }: ProviderView, protocol: string | undefined, url: string): ProviderView['base_urls'] {
  const all = Object.keys(base_urls)
  const samePath = all.filter((id) => URL.parse(base_urls[id] ?? '')?.pathname === URL.parse(url)?.pathname)
  const meant = protocol ? [protocol] : new Set(Object.values(base_urls)).size === 1 ? all : samePath
  if (meant.length === 0)
    throw new ModelbayError('MODEL_CONFIG_INVALID', {
      field: 'protocol',
      reason: 'not_one_of',
      params: { known: all.join(', ') },
    })
  return meant.reduce((urls, id) => withBaseUrl(urls, id, url), base_urls)
}

function parseUnset(field: string): ProviderPatch {
  if (field.replaceAll('-', '_') === 'price_multiplier') return { price_multiplier: null }
  const [, group, key = ''] = /^(headers|base_urls)\.(.+)$/.exec(field) ?? []
  if (!group) throw new InvalidArgumentError('Expected price_multiplier, headers.NAME or base_urls.PROTOCOL.')
  return { [group]: { [group === 'base_urls' ? parseProtocol(key) : key]: null } }
}

async function patchOf(provider: ProviderView, flags: EditFlags, session: Session): Promise<ProviderPatch> {
  const { name, protocol, baseUrl, unset = [], replaceKey } = flags
  const { add_keys, ...credentials } = await credentialsOf(
    { ...flags, addKeys: flags.addKeys || (replaceKey ? true : undefined) },
    session,
  )
  if (flags.keyStdin && (credentials.keys ?? add_keys)?.length === 0)
    throw new ModelbayError('MODEL_KEY_REQUIRED', { field: 'keys' })
  if (replaceKey && add_keys?.length !== 1)
    throw new ModelbayError('INPUT_INVALID', { field: 'keys', reason: 'one_key_expected' })
  const patch: ProviderPatch = {
    ...credentials,
    ...(replaceKey ? { replace_key: { position: replaceKey, key: add_keys?.[0] ?? '' } } : { add_keys }),
    name,
    base_urls: baseUrl === undefined ? {} : baseUrlsOf(provider, protocol, baseUrl),
    price_multiplier: flags.priceMultiplier,
    expected_revision: provider.config_revision,
  }
  return unset.reduce(
    (all, { headers, base_urls, ...rest }) => ({
      ...all,
      ...rest,
      headers: { ...all.headers, ...headers },
      base_urls: { ...all.base_urls, ...base_urls },
    }),
    patch,
  )
}

async function edit(session: Session, name: string, flags: EditFlags): Promise<number> {
  const { app, workspace, output } = session
  const before = await app.providers.get(workspace, { name })
  const ref = { id: before.id }
  const patch = await patchOf(before, flags, session)
  const options = { partial: flags.partial, parallel: flags.parallel, timeout_ms: flags.timeout }
  const job =
    flags.verify && (await replaceProvider(session, await app.providers.draft(workspace, ref, patch), options))
  const after = job ? await app.providers.get(workspace, ref) : await app.providers.edit(workspace, ref, patch)

  const serving = new Set(after.models.filter(({ in_service }) => in_service).map(({ id }) => id))
  const stopped = before.models
    .filter(({ id, in_service }) => in_service && !serving.has(id))
    .map((model) => model.name)
  const outcome =
    stopped.length === 0
      ? 'Saved.'
      : `Saved. These are out of service until they pass \`modelbay verify --enable\`: ${stopped.join(', ')}`
  if (!job) {
    output.result(after, () => `${describeProvider(after)}\n\n${outcome}`)
    return EXIT.ok
  }
  const { saved, can_accept_partial, out_of_service } = job.view.summary
  const refusal = `Nothing was changed.${can_accept_partial ? ' Add --partial to save it and take the models that failed out of service.' : ''}`
  const tally = job.view.tasks.length === 0 ? 'No model in service needed a test.' : describeTally(job.view)
  output.result(
    { saved, provider: after, results: outcomesOf(job.view, job.results), out_of_service },
    () => `${tally}\n${saved ? outcome : refusal}`,
  )
  return saved ? EXIT.ok : EXIT.failed
}

async function addModels(
  session: Session,
  name: string,
  ids: string[],
  flags: { protocol?: string; kind?: ModelKind },
): Promise<void> {
  const { app, workspace, output, signal } = session
  let model_ids = ids
  if (ids.length === 0) {
    output.progress('Asking the endpoint…')
    const listed = await app.client.listModels(
      await app.providers.draftForListing(workspace, { name }, flags.protocol),
      { signal },
    )
    model_ids = listed.map(({ id }) => id)
  }
  const added = await app.providers.addModels(
    workspace,
    { name },
    { model_ids, api_protocol: flags.protocol, kind: flags.kind },
  )
  output.result(added, () =>
    added.length === 0
      ? 'The provider already has all of them.'
      : `${describeModels(added)}\n\nSaved. Next, test them with \`modelbay verify --all --enable\`.`,
  )
}

async function remove({ app, workspace, output }: Session, name: string, force: boolean): Promise<void> {
  const { id, models } = await app.providers.get(workspace, { name })
  const dependents = await app.models.dependents(
    workspace,
    models.map((model) => model.id),
  )
  const removed = await app.providers.remove(workspace, { id }, { force })
  output.result(
    removed,
    () => `${removed.name} is deleted, with its keys and ${counted(removed.models.length, 'model')}.`,
  )
  remarkOnDependents(output, dependents)
}

export function providerCommands(program: Command, run: Run): void {
  const provider = program
    .command('provider')
    .description('manage providers: accounts with a Base URL and API keys that their models share')

  withProviderFlags(provider.command('add <name>').option('--preset <id>', PRESET_HELP))
    .description('add a provider, with no models yet')
    .action((name: string, flags: AddFlags, command: Command) => {
      if (flags.preset === undefined && (flags.protocol === undefined || flags.baseUrl === undefined))
        command.error('error: give either --preset or both --protocol and --base-url')
      return run(async (session) => {
        const input = { ...(await newProviderOf(name, flags, session)), price_multiplier: flags.priceMultiplier }
        const added = await session.app.providers.create(session.workspace, input)
        const next = `Next, add its models with \`modelbay provider add-models ${asArgument(added.name)} --all\`.`
        session.output.result(added, () => `${describeProvider(added)}\n\nSaved. ${next}`)
      })
    })

  provider
    .command('add-models <name> [ids...]')
    .description('add untested models, each named PROVIDER/ID')
    .option('--all', 'every id that the endpoint lists')
    .option('--protocol <id>', "one of the provider's protocols, instead of its first", parseProtocol)
    .addOption(new Option('--kind <kind>', 'what the models do').choices(['chat', 'embedding']))
    .action(
      (name: string, ids: string[], flags: { all?: true; protocol?: string; kind?: ModelKind }, command: Command) => {
        if (Boolean(flags.all) === ids.length > 0) command.error('error: give either model ids or --all')
        return run((session) => addModels(session, name, ids, flags))
      },
    )

  provider
    .command('list')
    .description("list the workspace's providers")
    .action(() =>
      run(async ({ app, workspace, output }) => {
        const providers = await app.providers.list(workspace)
        output.result(providers, () => describeProviders(providers))
      }),
    )

  provider
    .command('show <name>')
    .description('show a provider and its models')
    .action((name: string) =>
      run(async ({ app, workspace, output }) => {
        const found = await app.providers.get(workspace, { name })
        output.result(found, () => describeProvider(found))
      }),
    )

  balanceCommand(provider, run)

  withProviderFlags(provider.command('edit <name>'))
    .description(
      'change a provider for all of its models; without --verify, a new URL or API key takes them out of service',
    )
    .option('--name <name>', 'rename the provider')
    .option(
      '--unset <field>',
      'remove price_multiplier, headers.NAME or base_urls.PROTOCOL (repeatable)',
      each(parseUnset),
    )
    .option('--add-keys', 'add the given API keys instead of replacing the saved ones')
    .addOption(
      new Option('--replace-key <position>', 'replace only this key, counting from 1')
        .argParser(parseCount)
        .conflicts('addKeys'),
    )
    .option('--verify', 'test the models in service first, and save only if all pass; they stay in service')
    .option('--partial', 'with --verify: save even if some fail, and take those out of service')
    .option(
      '--parallel <number>',
      'how many tests run at once (default: 8, or 1 for a server on this computer)',
      parseCount,
    )
    .option('--timeout <seconds>', 'the time limit for each test step', parseTimeout)
    .action((name: string, flags: EditFlags, command: Command) => {
      if ((flags.addKeys ?? flags.replaceKey) && !flags.keyStdin && flags.keyEnv === undefined)
        command.error('error: --add-keys and --replace-key need --key-stdin or --key-env')
      if (flags.partial && !flags.verify) command.error('error: --partial needs --verify')
      if (flags.protocol !== undefined && flags.baseUrl === undefined)
        command.error('error: --protocol needs --base-url')
      return run((session) => edit(session, name, flags))
    })

  provider
    .command('remove-key')
    .description('remove one API key; the models stay in service and need no new test')
    .argument('<name>')
    .argument('<position>', 'counting from 1, as `provider show` lists them', parseCount)
    .action((name: string, position: number) =>
      run(async ({ app, workspace, output }) => {
        const changed = await app.providers.removeKey(workspace, { name }, position)
        output.result(changed, () => describeProvider(changed))
      }),
    )

  provider
    .command('remove <name>')
    .description('delete a provider and its API keys')
    .option('--force', 'delete its models too', false)
    .action((name: string, { force }: { force: boolean }) => run((session) => remove(session, name, force)))
}
