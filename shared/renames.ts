// Conversations and drafts hold models by name. A rename is recorded once and applied as they are read, since
// rewriting thousands of them would hold the store's lock for seconds.
import type { Answer, Rename, Setup } from './playground.ts'

function presentName(name: string, renames: Rename[], seen = 0): string {
  return renames.reduce((now, { id, old_name, new_name }) => (id > seen && old_name === now ? new_name : now), name)
}

/** Marks the names in `value` as the present ones. */
export function namedNow<Value extends { renames_seen?: number }>(value: Value, renames: Rename[]): Value {
  const last = renames.at(-1)
  return last ? { ...value, renames_seen: last.id } : value
}

export function renamedSetup(setup: Setup, renames: Rename[]): Setup {
  const present = (name: string): string => presentName(name, renames, setup.renames_seen)
  const tuning = setup.tuning && Object.entries(setup.tuning).map(([name, own]) => [present(name), own] as const)
  const models = setup.models.map(present)
  return namedNow({ ...setup, models, ...(tuning && { tuning: Object.fromEntries(tuning) }) }, renames)
}

export function renamedAnswer(answer: Answer, renames: Rename[]): Answer {
  const present = (name: string): string => presentName(name, renames, answer.renames_seen)
  const { model_name, route_name, other_versions } = answer
  return namedNow(
    {
      ...answer,
      model_name: present(model_name),
      ...(route_name && { route_name: present(route_name) }),
      ...(other_versions && { other_versions: other_versions.map((other) => renamedAnswer(other, renames)) }),
    },
    renames,
  )
}
