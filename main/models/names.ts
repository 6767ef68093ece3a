// Models and routes are called by name alike, so in a workspace they share one set of names.
import { isNameTaken } from '#main/store/tables/model-configs.ts'
import type { Db } from '#main/store/schema.ts'
import { roleNamed } from '#shared/roles.ts'
import { invalid } from './invalid.ts'
import { readText } from './text-field.ts'

export const MAX_NAME_LENGTH = 100
const MAX_STEM_LENGTH = MAX_NAME_LENGTH - 8
const KEPT_ENDING = 40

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
    const candidate = shorten(name, MAX_NAME_LENGTH - suffix.length) + suffix
    if (!isReserved(candidate) && !(await isNameTaken(db, tenant_id, candidate))) return candidate
  }
}

/** A name that leaves room for the number that makes it free. */
export function stemOf(name: string): string {
  return shorten(name, MAX_STEM_LENGTH)
}

/** Cuts from the middle, because models of one family differ in how their names end. */
function shorten(name: string, length: number): string {
  const whole = name.toWellFormed().normalize().trim()
  if (whole.length <= length) return whole
  const cut = `${whole.slice(0, length - KEPT_ENDING - 1)}~${whole.slice(-KEPT_ENDING)}`
  // Either cut may fall inside a surrogate pair.
  return cut.replaceAll(/\p{Cs}/gu, '')
}

function isReserved(name: string): boolean {
  return roleNamed(name.toLowerCase()) !== undefined
}
