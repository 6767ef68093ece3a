import { PRESETS } from '#main/models/presets.ts'
import { LEGACY_PROTOCOL } from '#main/models/trust.ts'
import type { Protocol } from '#main/protocols/protocol.ts'
import { protocolOf } from '#main/protocols/table.ts'
import type { StaffDeckRow } from '#main/store/foreign-database.ts'
import type { ModelbayError } from '#shared/errors.ts'
import { isObject, type JsonObject, parseJson } from '#shared/json.ts'
import { accepts, optionsFromBody } from '../body-options.ts'
import { type Contents, fault, labelOf, type ModelEntry } from '../contents.ts'
import { openFernet } from './fernet.ts'

export function readStaffDeck(all: StaffDeckRow[], tenant?: string, secret?: string): Contents {
  const tenants = [...new Set(all.map((row) => String(row.tenant_id)))].toSorted()
  if (tenant !== undefined && !tenants.includes(tenant))
    throw fault('tenant', 'not_one_of', { known: tenants.join(', ') })
  const chosen = tenant ?? (tenants.length === 1 ? tenants[0] : undefined)
  const rows = all.filter((row) => String(row.tenant_id) === chosen)

  const keys = rows.map((row) => (secret ? openFernet(secret, String(row.api_key_encrypted)) : undefined))
  const locked = rows.some((row) => row.api_key_encrypted) && keys.every((key) => key === undefined)
  // Going on would add the models without their keys, and a second import never overwrites them.
  if (locked && secret) throw fault('app_secret', 'app_secret_wrong')
  return {
    format: 'staffdeck',
    models: rows.map((row, index) => ({
      label: labelOf(row.name, labelOf(row.id)),
      read: () => readRow(row, keys[index], secret !== undefined),
    })),
    routes: [],
    tenants,
    wants_secret: locked,
  }
}

function readRow(row: StaffDeckRow, key: string | undefined, hasSecret: boolean): ModelEntry {
  const protocol = protocolOf(
    typeof row.api_protocol === 'string' && row.api_protocol ? row.api_protocol : LEGACY_PROTOCOL,
  )
  const notes: ModelbayError[] = []
  const input = {
    name: row.name,
    api_protocol: protocol.id,
    base_url: row.base_url || vendorUrl(protocol),
    model: row.model,
    temperature: row.temperature,
    max_output_tokens: row.max_output_tokens,
    protocol_options: readOptions(row, protocol, notes),
    keys: key ? [key] : [],
  }
  if (hasSecret && row.api_key_encrypted && key === undefined) notes.push(fault('api_key_encrypted', 'key_not_opened'))
  if (row.enabled !== 1 || protocol.id !== LEGACY_PROTOCOL || notes.length > 0) return { input, notes }
  const updated_at = typeof row.updated_at === 'string' ? row.updated_at.replace(' ', 'T') : ''
  return { input, notes, legacy: { id: String(row.id), enabled: true, is_default: row.is_default === 1, updated_at } }
}

/** Given no URL, a vendor's SDK calls that vendor, whose preset is the first to speak its protocol. */
function vendorUrl({ id }: Protocol): string | undefined {
  return PRESETS.flatMap(({ endpoints }) => endpoints).find(({ api_protocol }) => api_protocol === id)?.base_url
}

function readOptions(row: StaffDeckRow, protocol: Protocol, notes: ModelbayError[]): JsonObject {
  function objectAt(field: keyof StaffDeckRow, value: unknown = row[field]): JsonObject {
    const parsed = typeof value === 'string' ? parseJson(value || '{}') : value
    if (isObject(parsed)) return parsed
    if (value !== undefined && parsed !== null) notes.push(fault(field, 'column_unreadable'))
    return {}
  }

  const { options, refused } = optionsFromBody(protocol, {
    ...objectAt('extra_body_json'),
    ...objectAt('legacy_unmapped_options_json'),
  })
  const own = objectAt('protocol_options_json', objectAt('protocol_options_json')[protocol.id] ?? null)
  for (const [name, value] of Object.entries(own)) {
    if (accepts(protocol, { [name]: value })) options[name] = value
    else refused.push(name)
  }
  if (refused.length > 0)
    notes.push(fault('protocol_options', 'settings_left_out', { names: labelOf(refused.join(', ')) }))
  return options
}
