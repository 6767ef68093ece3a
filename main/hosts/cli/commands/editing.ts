import { type Command, Option } from 'commander'
import type { ModelKind } from '#shared/models.ts'
import { each } from '../arguments.ts'
import { remarkOnDependents } from '../dependents.ts'
import { describeModel } from '../describe-model.ts'
import { type ModelFlags, parseUnset, patchOf, UNSETTABLE, withModelFlags } from '../model-flags.ts'
import { EXIT, type Run } from '../session.ts'
import { testAndReplace } from '../test-model.ts'
import { howToTest } from '../words.ts'

export function editingCommands(program: Command, run: Run): void {
  withModelFlags(program.command('add <name>'))
    .description('add a model; it must pass `modelbay verify` before it can be used')
    .addOption(
      new Option('--kind <kind>', 'what the model does; it cannot be changed later').choices(['chat', 'embedding']),
    )
    .action((name: string, flags: ModelFlags & { kind?: ModelKind }, command: Command) => {
      const { model: id, provider, preset, protocol, baseUrl } = flags
      if (id === undefined || !(provider ?? preset ?? (protocol !== undefined && baseUrl !== undefined))) {
        command.error('error: give --model, and --provider, --preset, or both --protocol and --base-url')
      }
      return run(async (session) => {
        const { app, workspace, output } = session
        const { api_protocol = '', base_url = '', ...rest } = await patchOf(flags, session)
        const defaults =
          provider === undefined
            ? undefined
            : await app.providers.modelDefaults(workspace, { name: provider }, api_protocol)
        const model = await app.models.create(workspace, {
          ...rest,
          protocol_options: { ...defaults?.protocol_options, ...rest.protocol_options },
          name,
          api_protocol,
          base_url,
          model: id,
          kind: flags.kind,
        })
        output.result(model, () => `${describeModel(model)}\n\nSaved. ${howToTest(model.name)}`)
      })
    })

  withModelFlags(program.command('edit <name>'))
    .description('change a model; changing anything but its name, parameters, price or limits needs a new test')
    .option('--name <name>', 'rename the model')
    .option('--unset <field>', `clear ${UNSETTABLE} (repeatable)`, each(parseUnset))
    .option('--add-keys', 'add the given API keys instead of replacing the saved ones')
    .option('--verify', 'test the edit first, and save it only if it passes; the model stays in service')
    .action((name: string, flags: ModelFlags & { verify?: true }, command: Command) => {
      if (flags.addKeys && !flags.keyStdin && flags.keyEnv === undefined)
        command.error('error: --add-keys needs --key-stdin or --key-env')
      return run(async (session) => {
        const { app, workspace, output } = session
        const before = await app.models.get(workspace, { name })
        const patch = await patchOf(flags, session)
        if ((patch.keys ?? patch.add_keys)?.length === 0 && flags.keyStdin)
          output.remark('Standard input held no key, so the keys stay as they are.')
        if (flags.verify) return testAndReplace(session, before, patch)
        const dependents = await app.models.dependents(workspace, [before.id])
        const model = await app.models.edit(workspace, { id: before.id }, patch)
        const stopped = before.in_service && !model.in_service
        const outcome = stopped ? 'This edit took the model out of service.' : 'Saved.'
        const advice = model.trust_status === 'unverified' ? `\n\n${outcome} ${howToTest(model.name)}` : ''
        output.result(model, () => describeModel(model) + advice)
        if (flags.addKeys && model.key_revision === before.key_revision && patch.add_keys?.length)
          output.remark('That API key is already saved.')
        if (model.provider_id !== before.provider_id && flags.provider === undefined)
          output.remark(
            `${model.name} is now under the provider ${model.provider}. To change all of a provider's models, use \`modelbay provider edit\`.`,
          )
        if (stopped) remarkOnDependents(output, dependents)
        return EXIT.ok
      })
    })
}
