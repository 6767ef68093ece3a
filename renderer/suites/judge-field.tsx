import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Select } from '#renderer/ui/controls.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { kindOf, type SuiteFile } from '#shared/suite-file.ts'
import { useCandidates } from './queries.ts'

export function needsJudge({ defaultTest, tests }: SuiteFile): boolean {
  return [defaultTest, ...tests].some(({ assert }) => assert.some(({ type }) => kindOf(type) === 'llm-rubric'))
}

export function JudgeField({ value, onChange }: { value: string; onChange: (id: string) => void }): ReactNode {
  const { t } = useTranslation()
  const candidates = useCandidates()
  return (
    <Field label={t('suites.run.judge')} help={t('suites.run.judgeHelp')}>
      {(control) => (
        <Select {...control} value={value} onChange={({ target }) => onChange(target.value)}>
          <option value="">{t('suites.run.needsJudge')}</option>
          {candidates.map(({ id, label }) => (
            <option key={id} value={id}>
              {label}
            </option>
          ))}
        </Select>
      )}
    </Field>
  )
}
