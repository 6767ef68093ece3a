import { type Command, Option } from 'commander'
import { protocolOf } from '#main/protocols/table.ts'
import { FACT_ORDER } from '#shared/facts.ts'
import { lacksDefault, type ModelView } from '#shared/models.ts'
import { parseProtocol } from '../arguments.ts'
import { COLUMNS, describeHistory, describeModel, describeModels } from '../describe-model.ts'
import type { Run } from '../session.ts'

interface ListFlags {
  search?: string
  protocol?: string
  sort?: keyof typeof COLUMNS
}

function folded(text: string): string {
  return text.normalize().toLowerCase()
}

function chosen(models: ModelView[], { search = '', protocol, sort }: ListFlags): ModelView[] {
  const wanted = protocol === undefined ? undefined : protocolOf(protocol).id
  const words = folded(search).split(/\s+/)
  const found = models.filter((model) => {
    const text = folded(`${model.name} ${model.provider} ${model.model} ${COLUMNS.host(model)}`)
    return (!wanted || model.api_protocol === wanted) && words.every((word) => text.includes(word))
  })
  if (!sort) return found
  if (sort === 'window' || sort === 'price') {
    const sizeOf = ({ facts }: ModelView): number => FACT_ORDER[sort](facts) ?? Number.MAX_VALUE
    return found.toSorted((a, b) => sizeOf(a) - sizeOf(b))
  }
  const collator = new Intl.Collator('en', { numeric: true })
  return found.toSorted((a, b) => collator.compare(COLUMNS[sort](a), COLUMNS[sort](b)))
}

export function listingCommands(program: Command, run: Run): void {
  program
    .command('list')
    .description("list the workspace's models")
    .option('--search <text>', 'only models with all these words in their name, provider, model id or host')
    .option('--protocol <protocol>', 'only models that use this API protocol', parseProtocol)
    .addOption(
      new Option('--sort <field>', 'the column to sort by; trust is the STATUS column').choices(Object.keys(COLUMNS)),
    )
    .action((flags: ListFlags) =>
      run(async ({ app, workspace, output }) => {
        const all = await app.models.list(workspace)
        const models = chosen(all, flags)
        output.result(models, () =>
          models.length === 0 && all.length > 0 ? 'No model matches.' : describeModels(models),
        )
        if (output.isForPeople && lacksDefault(all, await app.routes.list(workspace)))
          output.remark('There is no default model. Choose one that is in service with `modelbay default NAME`.')
      }),
    )

  program
    .command('show <name>')
    .description('show a model, its latest test and its automatic fixes')
    .action((name: string) =>
      run(async ({ app, workspace, output }) => {
        const model = await app.models.get(workspace, { name })
        const mends = await app.mends.list(workspace, { id: model.id })
        output.result({ ...model, mends }, () => describeModel(model, mends))
      }),
    )

  program
    .command('history <name>')
    .description("list a model's past tests, newest first")
    .action((name: string) =>
      run(async ({ app, workspace, output }) => {
        const tests = await app.fleet.history(workspace, { name })
        output.result(tests, () => describeHistory(tests))
      }),
    )
}
