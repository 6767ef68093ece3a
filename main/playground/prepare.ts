import { attachmentsIn } from '#main/client/attachments.ts'
import type { Client } from '#main/client/client.ts'
import type { Models } from '#main/models/models.ts'
import type { Routes } from '#main/models/routes.ts'
import type { Store } from '#main/store/store.ts'
import { listRenames } from '#main/store/tables/model-renames.ts'
import type { Answer, StoredConversation } from '#shared/playground.ts'
import { namedNow } from '#shared/renames.ts'
import { newAnswer, type Prepared } from './answer-run.ts'
import { historyFor } from './history.ts'
import { planAnswer } from './plan.ts'

/** Checks one column's request, before anything is saved or sent. */
export async function prepare(
  { store, client, models, routes }: { store: Store; client: Client; models: Models; routes: Routes },
  workspace: string,
  { setup, turns }: Pick<StoredConversation, 'setup' | 'turns'>,
  column: number,
  model_name: string,
  id: string,
): Promise<Prepared> {
  const route = (await routes.list(workspace)).find(({ name }) => name === model_name)
  const members = route?.members ?? []
  const history = historyFor(turns, column, model_name, ...members.map(({ name }) => name))
  const tuning = setup.tuning?.[model_name]
  const plan = await planAnswer(setup, history, tuning)
  await client.check(
    { ...plan.request, tools: plan.own_tools },
    { workspace, purpose: 'playground', model: { name: model_name } },
  )
  // A route has no protocol until a member answers.
  const api_protocol = route ? '' : (await models.get(workspace, { name: model_name })).api_protocol
  const hasNote = attachmentsIn(history).length < turns.flatMap(({ images, files }) => [...images, ...files]).length
  const answer: Answer = {
    ...newAnswer({ id, model_name, api_protocol, substitutions: hasNote ? ['note'] : [] }),
    ...(route && { route_name: route.name }),
    ...(tuning && { tuning }),
  }
  return { answer: namedNow(answer, await store.read((db) => listRenames(db, workspace))), plan, members }
}
