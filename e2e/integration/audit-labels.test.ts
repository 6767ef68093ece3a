import { globSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { wordEntry } from '#shared/audit-wording.ts'
import { FACT_NAMES } from '#shared/facts.ts'
import type { AuditEntry } from '#shared/health.ts'
import { DEFAULT_SETTINGS } from '#shared/settings.ts'

const ENTRY = { id: 1, at: '', source: null, action: 'edited', changes: [] } satisfies Partial<AuditEntry>
const UNAUDITED = ['language', 'theme', 'currency', 'currency_rate', 'wizard_dismissed']

/** Read from the code that writes entries, so that a new field without a label fails here. */
function auditedFields() {
  const code = globSync('main/**/*.ts')
    .filter((path) => !path.endsWith('.test.ts'))
    .map((path) => readFileSync(path, 'utf8'))
    .filter((text) => text.includes('changeOf('))
    .join('\n')
  const named = code.matchAll(/(?<=\bchange(?:Of)?\(\s*'|\[\{ field: ')\w+/g)
  const listed = /WITH_VALUES = (.*)/.exec(code)![1]!.matchAll(/(?<=')\w+(?=')/g)
  const valueless = /NAMED_ONLY = \{([^}]*)/.exec(code)![1]!.matchAll(/\w+(?=:)/g)
  return [...[...named, ...listed, ...valueless].map(([field]) => field), ...FACT_NAMES]
}

test.each(['en', 'zh-CN'])('no field or setting of the audit log is shown raw in %s', (language) => {
  const fields = auditedFields()
  expect(fields).toEqual(expect.arrayContaining(['retest_hours', 'credentials', 'key_order', 'budget_usd', 'members']))
  const word = (entry: Pick<AuditEntry, 'subject' | 'name'> & Partial<AuditEntry>) =>
    wordEntry({ ...ENTRY, ...entry }, language, String)
  const settings = [...Object.keys(DEFAULT_SETTINGS).filter((name) => !UNAUDITED.includes(name)), 'search_role']
  expect(settings.filter((name) => word({ subject: 'setting', name }).name === name)).toEqual([])
  const { changes } = word({ subject: 'model', name: 'a', changes: fields.map((field) => ({ field })) })
  expect(changes.filter(({ label }) => fields.includes(label))).toEqual([])
})

test('choices are worded, and names are left as they are', () => {
  const changes = [
    { field: 'key_order', from: 'in_turn', to: 'random' },
    { field: 'tools', from: null, to: 'true' },
    { field: 'name', from: 'true', to: 'random' },
  ]
  expect(wordEntry({ ...ENTRY, subject: 'model', name: 'a', changes }, 'en', String)).toMatchObject({
    source: 'Unknown',
    changes: [{ values: 'In turn → At random' }, { values: 'not set → Yes' }, { values: 'true → random' }],
  })
})
