import { isIP } from 'node:net'
import { portOf, ranges, withoutBrackets } from './address.ts'

type Rule = (hostname: string, port: number) => boolean

export interface BypassList {
  covers(url: URL): boolean
  /** Such entries are skipped, since other programs share NO_PROXY and have forms of their own. */
  hasUnreadable: boolean
}

export function parseBypassList(list: string): BypassList {
  const rules = (list.match(/[^\s,;]+/g) ?? []).map(parseRule)
  return {
    covers: (url) => rules.some((rule) => rule?.(url.hostname.replace(/\.$/, ''), portOf(url))),
    hasUnreadable: rules.includes(undefined),
  }
}

function parseRule(entry: string): Rule | undefined {
  if (entry === '*') return () => true
  if (entry === '<local>') return (hostname) => !/[.:]/.test(hostname)
  if (entry.includes('/')) return subnetRule(entry)
  if (isIP(entry) === 6) return subnetRule(`${entry}/128`)
  const [, name, onlyPort] = /^(?:\*?\.)?(\[.+]|[^:*@?#\\]+?)\.?(?::(\d+))?$/.exec(entry) ?? []
  const domain = name && URL.parse(`http://${name}`)?.hostname
  if (!domain) return undefined
  return (hostname, port) =>
    (hostname === domain || hostname.endsWith(`.${domain}`)) && (!onlyPort || +onlyPort === port)
}

function subnetRule(entry: string): Rule | undefined {
  const [, written = '', prefix] = /^([^/%]+)\/(\d+)$/.exec(entry) ?? []
  const address = withoutBrackets(written)
  const family = isIP(address)
  return family && Number(prefix) <= (family === 4 ? 32 : 128) ? ranges([address, Number(prefix)]) : undefined
}
