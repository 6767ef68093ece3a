// An import puts no untested model in service, so the roles that it brings wait for their models.
import type { Db, ModelConfig } from '#main/store/schema.ts'
import { requireModel, updateModel } from '#main/store/tables/model-configs.ts'
import { findStoredRole, saveRole } from '#main/store/tables/roles.ts'
import { isAt, listPaused, placeOf } from '#main/store/tables/rollouts.ts'
import { findRoute, makeRouteDefault } from '#main/store/tables/routes.ts'
import { type Role, ROLES } from '#shared/roles.ts'
import { type Choice, findChoice, suits } from './roles.ts'
import { enabled, madeDefault } from './transitions.ts'

/**
 * For a model that has just passed its test or been enabled: puts it in service, and gives it or its route each role
 * that waits for it. Tells whether it has become the default.
 */
export async function takeAwaitedRoles(
  db: Db,
  { tenant_id, id }: Pick<ModelConfig, 'tenant_id' | 'id'>,
): Promise<boolean> {
  let isDefault = false
  for (const role of ROLES) {
    const stored = await findStoredRole(db, tenant_id, role)
    const choice = stored?.is_awaited ? await findChoice(db, tenant_id, { id: stored.id }) : undefined
    const model = choice?.models.find((member) => member.id === id)
    if (!choice || !model || !suits(role, model) || (await isPaused(db, tenant_id, choice))) continue
    if (!model.enabled) await updateModel(db, model, enabled(model, new Date().toISOString()))
    await giveRole(db, tenant_id, role, choice)
    isDefault ||= role === 'main' && choice.holder.model_id === id
  }
  return isDefault
}

/** The choice must be in service. */
export async function giveRole(
  db: Db,
  workspace: string,
  role: Role,
  { name, holder, is_default }: Choice,
): Promise<void> {
  await saveRole(db, workspace, role, role === 'main' ? undefined : holder)
  if (role !== 'main' || is_default) return
  const route = await findRoute(db, workspace, { name })
  if (route) await makeRouteDefault(db, route)
  else {
    const model = await requireModel(db, workspace, { name })
    await updateModel(db, model, madeDefault(model, new Date().toISOString()))
  }
}

async function isPaused(db: Db, workspace: string, { models }: Choice): Promise<boolean> {
  return (await listPaused(db, workspace)).some((place) => models.some((model) => isAt(place, placeOf(model))))
}
