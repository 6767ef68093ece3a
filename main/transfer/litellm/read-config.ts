import type { Environment } from '#main/models/key-variable.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import type { LeftOut } from '#shared/transfer.ts'
import { type Contents, fault, labelOf, leftOut, listAt, unquoteNumbers } from '../contents.ts'
import { type Deployment, readDeployment } from './read-deployment.ts'

const mapping = (value: unknown): JsonObject => (isObject(value) ? value : {})

export function readLiteLlm(config: JsonObject, env: Environment): Contents {
  const variables = { own: mapping(config.environment_variables), env }
  const groups = Map.groupBy(deploymentsOf(config), ({ name, place }) => (typeof name === 'string' ? name : place))
  const contents: Contents = { format: 'litellm', models: [], routes: [], skipped: unreadSections(config) }
  const names = new Set(groups.keys())

  function addModel(name: unknown, deployment: Deployment): unknown {
    const label = labelOf(name, deployment.place)
    const group = typeof deployment.name === 'string' ? deployment.name.normalize() : undefined
    contents.models.push({ label, read: () => ({ ...readDeployment({ ...deployment, name }, variables), group }) })
    return name
  }

  /** An export repeats a model under each of its routes, and marks the repeats with the model's name. */
  function originalOf({ name, own: { member } }: Deployment): string | undefined {
    return typeof member === 'string' && member !== name && groups.has(member) ? member : undefined
  }

  for (const [name, group] of groups) {
    const [first] = group
    if (first && group.length === 1 && !originalOf(first)) {
      addModel(first.name, first)
      continue
    }
    let nth = 0
    const nextName = (): string => {
      while (names.has(`${name}-${++nth}`));
      names.add(`${name}-${nth}`)
      return `${name}-${nth}`
    }
    const members = group
      .toSorted((a, b) => priorityOf(a) - priorityOf(b))
      .map((deployment) => originalOf(deployment) ?? addModel(nextName(), deployment))
    const is_default = group.some(({ own }) => own.is_default === true)
    contents.routes.push({ label: labelOf(name), name, members, is_group: true, is_default })
  }
  return contents
}

function deploymentsOf(config: JsonObject): Deployment[] {
  const credentials = new Map(
    listAt('credential_list', config.credential_list)
      .map(mapping)
      .filter((one) => one.credential_name)
      .map((one) => [one.credential_name, mapping(one.credential_values)]),
  )
  return listAt('model_list', config.model_list).map((entry, index) => {
    const { model_name, litellm_params, model_info } = mapping(entry)
    const { litellm_credential_name: shared, ...params } = unquoteNumbers(mapping(litellm_params))
    const { mode, modelbay } = mapping(model_info)
    return {
      place: `model_list[${index}]`,
      name: typeof model_name === 'string' ? model_name.trim() : model_name,
      params: Object.fromEntries(
        Object.entries({ ...credentials.get(shared), ...params }).filter(([, value]) => value !== null),
      ),
      lacks_credential: Boolean(shared) && !credentials.has(shared),
      mode: typeof mode === 'string' ? mode.trim().toLowerCase() : (mode ?? undefined),
      info: mapping(model_info),
      own: mapping(modelbay),
    }
  })
}

function priorityOf({ params: { order } }: Deployment): number {
  return typeof order === 'number' ? order : Number.MAX_SAFE_INTEGER
}

/** These change which models exist or answer, so their loss is reported. Other server settings mean nothing here. */
function unreadSections(config: JsonObject): LeftOut[] {
  const routing = { ...mapping(config.litellm_settings), ...mapping(config.router_settings) }
  return [
    ...(config.include ? [leftOut('include', fault('include', 'include_not_followed'))] : []),
    ...Object.keys(routing)
      .filter((name) => /^(?:\w+_)?fallbacks$|^model_group_alias$/.test(name))
      .map((name) => leftOut(labelOf(name), fault(labelOf(name), 'routing_not_read'))),
  ]
}
