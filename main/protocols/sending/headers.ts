import type { CommonOptions } from '../options/common-options.ts'
import type { Protocol } from '../protocol.ts'

export interface Authority {
  key: string | undefined
  headers: Readonly<Record<string, string>>
}

/** Every header of a request, named in lower case. The model's custom headers have the last word. */
export function requestHeaders(
  protocol: Protocol,
  options: CommonOptions,
  { key, headers: custom }: Authority,
  passed: Record<string, string> = {},
): Record<string, string> {
  const headers: Record<string, string> = { 'content-type': 'application/json' }
  for (const [name, { header, default: usual }] of Object.entries(protocol.options)) {
    const value = header && ((options as Record<string, unknown>)[name] ?? usual)
    if (header && typeof value === 'string') headers[header] = value
  }
  for (const [name, value] of Object.entries(passed)) {
    // A list, such as of betas, keeps the model's own entries too.
    headers[name] = protocol.list_headers?.includes(name) && headers[name] ? `${value},${headers[name]}` : value
  }
  if (key !== undefined) {
    for (const name of keyHeaders(protocol, options)) headers[name] = name === 'authorization' ? `Bearer ${key}` : key
  }
  for (const [name, value] of Object.entries(custom)) headers[name.toLowerCase()] = value
  return headers
}

function keyHeaders({ key_header }: Protocol, { auth_header = 'native' }: CommonOptions): string[] {
  return {
    native: [key_header],
    bearer: ['authorization'],
    both: [key_header, 'authorization'],
    'api-key': ['api-key'],
  }[auth_header]
}
