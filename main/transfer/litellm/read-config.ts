import type { Environment } from '#main/models/key-variable.ts'
import { MAX_MEMBERS } from '#main/models/routes.ts'
import type { JsonObject } from '#shared/json.ts'
import { ROLES } from '#shared/roles.ts'
import { type Contents, fault, labelOf, leftOut, listAt, unquoteNumbers } from '../contents.ts'
import { mapping } from '../tools/values.ts'
import { type Deployment, isChat, readDeployment } from './read-deployment.ts'
import { readRouting } from './routing.ts'

export function readLiteLlm(config: JsonObject, env: Environment): Contents {
  const variables = { own: mapping(config.environment_variables), env }
  const groups = Map.groupBy(deploymentsOf(config), ({ name, place }) => (typeof name === 'string' ? name : place))
  const names = new Set(groups.keys())
  const routing = readRouting({ ...mapping(config.litellm_settings), ...mapping(config.router_settings) }, names)
  const included = config.include ? [leftOut('include', fault('include', 'include_not_followed'))] : []
  const contents: Contents = { format: 'litellm', models: [], routes: [], skipped: [...included, ...routing.skipped] }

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

  const membersOf = new Map<string, unknown[]>()
  const routed: { name: string; fallbacks: string[]; is_default: boolean }[] = []
  for (const [name, group] of groups) {
    const [first] = group
    const held = group.flatMap(({ own }) => own.roles)
    for (const role of ROLES) if (held.includes(role)) contents.roles = { [role]: name, ...contents.roles }
    const fallbacks = group.every(isChat) ? routing.fallbacksOf(name, MAX_MEMBERS) : []
    if (first && group.length === 1 && !originalOf(first) && fallbacks.length === 0) {
      membersOf.set(name, [addModel(first.name, first)])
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
    membersOf.set(name, members)
    routed.push({ name, fallbacks, is_default: group.some(({ own }) => own.is_default === true) })
  }
  for (const { name, fallbacks, is_default } of routed) {
    const own = membersOf.get(name) ?? []
    const others = fallbacks.flatMap((group) => membersOf.get(group) ?? [])
    const members = [...own, ...others.slice(0, Math.max(0, MAX_MEMBERS - own.length))]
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
