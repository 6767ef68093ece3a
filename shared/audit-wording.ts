// Puts the audit log into words, for the window and the command line alike.
import enFacts from '#locales/en/facts.json' with { type: 'json' }
import en from '#locales/en/health.json' with { type: 'json' }
import enSettings from '#locales/en/settings.json' with { type: 'json' }
import zhFacts from '#locales/zh-CN/facts.json' with { type: 'json' }
import zh from '#locales/zh-CN/health.json' with { type: 'json' }
import zhSettings from '#locales/zh-CN/settings.json' with { type: 'json' }
import type { AuditEntry } from './health.ts'

type Labels = Record<string, string | undefined>

interface Texts {
  audit: typeof en.audit
  /** Of every field and every setting. */
  labels: Labels
}

export interface WordedEntry extends Record<'source' | 'subject' | 'name' | 'action', string> {
  /** A setting's change has no label, since the entry's name is that. A secret's has no values. */
  changes: { label: string; values: string }[]
}

function textsOf({ audit, settings }: typeof en, facts: typeof enFacts, { limits }: typeof enSettings): Texts {
  const ofSettings = Object.entries({ ...settings, ...limits }).flatMap(([name, words]) =>
    typeof words === 'string' ? [] : [[name, words.label] as const],
  )
  return { audit, labels: { ...Object.fromEntries(ofSettings), ...facts.name, ...audit.setting, ...audit.field } }
}

const ENGLISH = textsOf(en, enFacts, enSettings)
const CHINESE = textsOf(zh, zhFacts, zhSettings)

export function wordEntry(
  { source, subject, name, action, changes }: AuditEntry,
  language: string,
  protocolLabel: (api_protocol: string) => string,
): WordedEntry {
  const { audit, labels } = language === 'zh-CN' ? CHINESE : ENGLISH
  const choices: Record<string, Labels | undefined> = audit.value
  const labelOf = (field: string): string => labels[field] ?? field

  function wordValue(field: string, value: string | number | null = null): string {
    if (value === null) return audit.unset
    if (field === 'api_protocol') return protocolLabel(String(value))
    // A name that a user chose stays as it is, even if it is `true`.
    const isFlag = (value === 'true' || value === 'false') && !(field in audit.field) && !name.endsWith('_role')
    if (isFlag) return audit[subject === 'setting' ? 'switch' : 'answer'][value]
    return choices[field]?.[value] ?? String(value)
  }

  // The guard's entries are named `protocol @ host`.
  const place = (): string => name.replace(/^(\w+) @/, (_, protocol: string) => `${protocolLabel(protocol)} ·`)
  return {
    source: audit.source[source ?? 'unknown'],
    subject: audit.subject[subject],
    name: subject === 'setting' ? labelOf(name) : subject === 'rollout' ? place() : name,
    action: audit.action[action],
    changes: changes.map(({ field, from, to }) => ({
      label: subject === 'setting' && field === name.replace(/_role$/, '') ? '' : labelOf(field),
      values: from === undefined && to === undefined ? '' : `${wordValue(field, from)} → ${wordValue(field, to)}`,
    })),
  }
}
