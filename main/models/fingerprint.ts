import { createHash } from 'node:crypto'
import canonicalize from 'canonicalize'
import type { ModelConfig } from '#main/store/schema.ts'
import { isObject, type JsonObject } from '#shared/json.ts'

type Fingerprinted = Pick<
  ModelConfig,
  'api_protocol' | 'base_url' | 'model' | 'options_by_protocol' | 'key_revision' | 'security_revision'
>

export function currentOptions(model: Pick<ModelConfig, 'api_protocol' | 'options_by_protocol'>): JsonObject {
  return model.options_by_protocol[model.api_protocol] ?? {}
}

/** A hash of exactly what was tested. Changing how it is computed would take every stored model out of service. */
export function fingerprintOf(model: Fingerprinted): string {
  const tested = {
    fingerprint_version: 1,
    api_protocol: model.api_protocol,
    base_url: canonicalUrl(model.base_url.normalize()),
    model: model.model,
    key_revision: model.key_revision,
    protocol_options: currentOptions(model),
    security_revision: model.security_revision,
  }
  return createHash('sha256')
    .update(canonicalize(inNfc(tested)) ?? '')
    .digest('hex')
}

function canonicalUrl(base_url: string): string {
  const url = URL.parse(base_url)
  // Only a row that was altered outside Modelbay gets here. It must still be listed, as untrusted.
  if (!url) return base_url
  url.searchParams.sort()
  return url.origin + (url.pathname.replace(/(?<!\/)\/+$/, '') || '/') + url.search
}

function inNfc(value: unknown): unknown {
  if (typeof value === 'string') return value.normalize()
  if (Array.isArray(value)) return value.map(inNfc)
  if (!isObject(value)) return value
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key.normalize(), inNfc(item)]))
}
