import { CORE_SCHEMA, loadAll, mergeTag, YAMLException } from 'js-yaml'
import { MAX_TEXT_BYTES } from '#main/files/read-file.ts'
import { fault } from './contents.ts'

const SCHEMA = CORE_SCHEMA.withTags(mergeTag)
const MAX_MERGED_KEYS = 500_000
const MAX_DEPTH = 200

/** One YAML document, with its anchors and merge keys. A fault names its line, and quotes nothing. */
export function readYamlText(text: string, field: string): unknown {
  const [document, ...others] = parse(text, field).filter((one) => one !== null)
  if (others.length > 0) throw fault(field, 'yaml_several_documents')
  if (expandedSize(document, new Map(), 0) > MAX_TEXT_BYTES) throw fault(field, 'yaml_aliases')
  return document
}

function parse(text: string, field: string): unknown[] {
  try {
    return loadAll(text, { schema: SCHEMA, maxTotalMergeKeys: MAX_MERGED_KEYS })
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error
    if (error.reason.includes('maxTotalMergeKeys')) throw fault(field, 'yaml_aliases')
    throw fault(field, 'yaml_syntax', { line: (error.mark?.line ?? 0) + 1 })
  }
}

/** The least that a value would take with its aliases written out. Each node is measured once, however often it is used. */
function expandedSize(value: unknown, sizes: Map<object, number>, depth: number): number {
  if (typeof value !== 'object' || value === null) return typeof value === 'string' ? value.length + 1 : 1
  const known = sizes.get(value)
  if (known !== undefined) return known
  if (depth > MAX_DEPTH) return Infinity
  // A node that is met again while it is being measured contains itself.
  sizes.set(value, Infinity)
  const parts: unknown[] = Array.isArray(value) ? value : Object.entries(value).flat()
  const size = parts.reduce<number>((sum, part) => sum + expandedSize(part, sizes, depth + 1), 1)
  sizes.set(value, size)
  return size
}
