import type { Command } from 'commander'
import { each } from '../arguments.ts'
import { describeModel } from '../describe-model.ts'
import { type ModelFlags, parseUnset, patchOf, UNSETTABLE, withModelFlags } from '../model-flags.ts'
import type { Run } from '../session.ts'

type AddFlags = ModelFlags & Required<Pick<ModelFlags, 'protocol' | 'baseUrl' | 'model'>>

export function editingCommands(program: Command, run: Run): void {
  withModelFlags(program.command('add <name>'), { required: true })
    .description('save a model, untested and out of service')
    .action((name: string, flags: AddFlags) =>
      run(async (session) => {
        const { app, workspace, output } = session
        const endpoint = { api_protocol: flags.protocol, base_url: flags.baseUrl, model: flags.model }
        const model = await app.models.create(workspace, { ...(await patchOf(flags, session)), name, ...endpoint })
        output.result(model, () => `${describeModel(model)}\n\nSaved. Next, test it with \`modelbay verify\`.`)
      }),
    )

  withModelFlags(program.command('edit <name>'), { required: false })
    .description('change a model; anything but its name and tuning ends its trust')
    .option('--name <name>', 'rename the model')
    .option('--unset <field>', `clear ${UNSETTABLE} (repeatable)`, each(parseUnset))
    .action((name: string, flags: ModelFlags) =>
      run(async (session) => {
        const { app, workspace, output } = session
        const before = await app.models.get(workspace, { name })
        const model = await app.models.edit(workspace, { id: before.id }, await patchOf(flags, session))
        const stopped = before.in_service && !model.in_service
        const warning = stopped ? '\n\nThis edit took the model out of service. Test it with `modelbay verify`.' : ''
        output.result(model, () => describeModel(model) + warning)
      }),
    )
}
