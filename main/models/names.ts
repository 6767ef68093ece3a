// Models and routes are called by name alike, so in a workspace they share one set of names.
import { isNameTaken } from '#main/store/tables/model-configs.ts'
import type { Db } from '#main/store/schema.ts'
import { roleNamed } from '#shared/roles.ts'
import { invalid } from './invalid.ts'
import { readText } from './text-field.ts'

export const MAX_NAME_LENGTH = 100

interface Named {
  tenant_id: string
  name: string
}

/** `saved` is the name that it has now, which it may keep although the name has been reserved since. */
export function readName(value: unknown, saved?: string): string {
  const name = readText('name', value, MAX_NAME_LENGTH).normalize()
  if (isReserved(name) && name !== saved) throw invalid('name', 'name_reserved')
  return name
}

export async function requireFreeName(db: Db, { tenant_id, name }: Named): Promise<void> {
  if (await isNameTaken(db, tenant_id, name)) throw invalid('name', 'name_taken')
}

/** The name itself or, failing that, the first of `name-2`, `name-3`… that is free, shortened to fit. */
export async function findFreeName(db: Db, { tenant_id, name }: Named): Promise<string> {
  for (let count = 1; ; count++) {
    const suffix = count === 1 ? '' : `-${count}`
    const stem = name.normalize().slice(0, MAX_NAME_LENGTH - suffix.length)
    // The cut may fall inside a surrogate pair.
    const candidate = stem.replace(/\p{Cs}$/u, '').trimEnd() + suffix
    if (!isReserved(candidate) && !(await isNameTaken(db, tenant_id, candidate))) return candidate
  }
}

function isReserved(name: string): boolean {
  return roleNamed(name.toLowerCase()) !== undefined
}
