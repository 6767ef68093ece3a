// A provider's form holds text. This file turns a provider into that text, and the text into what the core takes.
import { numberIn } from '#renderer/core/number-in.ts'
import { freeName } from '#renderer/model-form/names.ts'
import { endpointsOf } from '#renderer/model-form/presets.ts'
import { type ConnectionValues, connectionValuesOf, credentialsOf } from '#renderer/model-form/values.ts'
import type { Preset, ProtocolInfo } from '#shared/catalog.ts'
import { type NewProvider, presetUrls, type ProviderPatch, type ProviderView, withBaseUrl } from '#shared/providers.ts'

/** `api_protocol` and `base_url` are the usual protocol's. */
export interface ProviderValues extends ConnectionValues {
  /** By protocol. Blank where the provider does not speak it. */
  other_urls: Record<string, string>
  /** Blank is 1. */
  price_multiplier: string
}

export function providerValuesOf(protocols: ProtocolInfo[], saved: ProviderView): ProviderValues {
  const usual = protocols.find(({ id }) => id === Object.keys(saved.base_urls)[0]) ?? protocols[0]
  const api_protocol = usual?.id ?? ''
  const others = protocols.filter((protocol) => protocol !== usual)
  return {
    ...connectionValuesOf(protocols, { ...saved, api_protocol, base_url: saved.base_urls[api_protocol] ?? '' }),
    other_urls: Object.fromEntries(others.map(({ id }) => [id, saved.base_urls[id] ?? ''])),
    price_multiplier: saved.price_multiplier === 1 ? '' : String(saved.price_multiplier),
  }
}

/** What a provider is called where no name is typed. */
export function suggestedName(base_url: string, preset: Preset | undefined, taken: string[]): string {
  const name = preset?.id ?? URL.parse(base_url.trim())?.hostname
  return name ? freeName(name, taken) : ''
}

const pathOf = (url: string): string => url.trim().split('/').slice(3).filter(Boolean).join('/')

/** A provider whose URL keeps a preset's path also gets the preset's URLs for its other protocols. */
export function newProviderOf(values: ConnectionValues, preset: Preset | undefined, taken: string[]): NewProvider {
  const { api_protocol, base_url } = values
  const alike = endpointsOf(preset, api_protocol).filter((endpoint) => pathOf(endpoint.base_url) === pathOf(base_url))
  const usual = alike.find((endpoint) => endpoint.base_url === base_url) ?? alike[0]
  return {
    name: values.name.trim() || suggestedName(base_url, preset, taken),
    preset: preset?.id,
    base_urls: withBaseUrl(preset && usual ? presetUrls(preset, usual) : {}, api_protocol, base_url),
    ...credentialsOf(values),
  }
}

export function patchOf(values: ProviderValues, saved: ProviderView): ProviderPatch {
  const urls = Object.entries({ [values.api_protocol]: values.base_url, ...values.other_urls })
  return {
    name: values.name,
    base_urls: Object.fromEntries(urls.map(([api_protocol, url]) => [api_protocol, url.trim() || null])),
    ...credentialsOf(values, saved),
    price_multiplier: numberIn(values.price_multiplier) ?? null,
    expected_revision: saved.config_revision,
  }
}

/** The protocols whose models the patch gives another URL or other credentials. */
export function affectedProtocols(patch: ProviderPatch, saved: ProviderView): string[] {
  const { keys = [], add_keys, replace_key, key_variable, no_key, headers = {}, base_urls = saved.base_urls } = patch
  const changesCredentials =
    keys.some((key) => key.trim()) ||
    Boolean(add_keys ?? replace_key ?? key_variable) ||
    (no_key === true && saved.key_status !== 'none') ||
    Object.values(headers).some((value) => value === null || value.trim())
  return Object.keys(saved.base_urls).filter((id) => changesCredentials || base_urls[id] !== saved.base_urls[id])
}

/** Stored keys and headers never follow a provider to another scheme, host or port. */
export function needsCredentialsAgain(base_url: string, saved: ProviderView): boolean {
  const origin = URL.parse(base_url.trim())?.origin
  const moves = origin !== undefined && origin !== URL.parse(Object.values(saved.base_urls)[0] ?? '')?.origin
  return moves && saved.key_count + saved.header_names.length > 0
}
