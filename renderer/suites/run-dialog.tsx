import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { numberIn } from '#renderer/core/number-in.ts'
import { navigate } from '#renderer/core/route.ts'
import { search } from '#renderer/core/search.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Checkbox, Input, SearchInput } from '#renderer/ui/controls.tsx'
import { Field } from '#renderer/ui/field.tsx'
import type { SuiteFile } from '#shared/suite-file.ts'
import { MAX_REPEAT, type RunSummary } from '#shared/suites.ts'
import { ActionDialog } from './dialogs.tsx'
import { saveEdits } from './edits.ts'
import { JudgeField, needsJudge } from './judge-field.tsx'
import { refreshSuites, useCandidates } from './queries.ts'

const FITS_WITHOUT_SEARCH = 6
const MAX_OFFERED = 100

interface RunDialogProps {
  id: string
  suite: SuiteFile
  /** Its choices are offered again. */
  last?: RunSummary
  onClose: () => void
}

export function RunDialog({ id, suite, last, onClose }: RunDialogProps): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const candidates = useCandidates()
  const serves = (wanted?: string): boolean => candidates.some((candidate) => candidate.id === wanted)
  const [first] = useState(
    last?.models.map(({ model_id }) => model_id) ??
      candidates.filter(({ is_default }) => is_default).map((each) => each.id),
  )
  const [ticked, setTicked] = useState(first)
  const [judge, setJudge] = useState(last?.judge?.model_id ?? '')
  const [repeatText, setRepeat] = useState(String(last?.repeat ?? 1))
  const [capText, setCap] = useState(String(last?.max_cost ?? ''))
  const [query, setQuery] = useState('')
  const model_ids = ticked.filter(serves)
  const isJudged = needsJudge(suite)
  const repeat = numberIn(repeatText) ?? 1
  const max_cost = numberIn(capText)
  const repeatError =
    !(Number.isInteger(repeat) && repeat >= 1 && repeat <= MAX_REPEAT) &&
    t('suites.run.repeatInvalid', { max: MAX_REPEAT })
  const capError = max_cost !== undefined && !(Number.isFinite(max_cost) && max_cost > 0) && t('suites.run.capInvalid')
  const lacking =
    (model_ids.length === 0 && t('suites.run.needsModel')) || (isJudged && !serves(judge) && t('suites.run.needsJudge'))
  const offered = search(candidates, query, ({ label }) => label)
    .toSorted((a, b) => Number(first.includes(b.id)) - Number(first.includes(a.id)))
    .slice(0, MAX_OFFERED)
  const requests = suite.tests.length * Math.max(1, suite.prompts.length) * model_ids.length * repeat

  async function start(): Promise<void> {
    await saveEdits(workspace, id)
    await api.suites.run({ workspace, id, model_ids, repeat, max_cost, judge_id: isJudged ? judge : undefined })
    await refreshSuites()
    navigate('suites', 'show', id)
  }

  return (
    <ActionDialog
      title={t('suites.run.title')}
      submit={requests && !repeatError ? t('suites.run.start', { count: requests }) : t('suites.run.open')}
      lacking={lacking || repeatError || capError}
      action={start}
      onClose={onClose}
    >
      <fieldset className="min-w-0 space-y-1.5">
        <legend className="font-medium">{t('suites.run.models', { n: model_ids.length })}</legend>
        {candidates.length > FITS_WITHOUT_SEARCH && (
          <SearchInput
            aria-label={t('suites.run.search')}
            placeholder={t('suites.run.search')}
            value={query}
            onChange={({ target }) => setQuery(target.value)}
            // Enter in a search must not start the run.
            onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
          />
        )}
        <div className="max-h-44 overflow-y-auto rounded-lg border bg-canvas px-3 py-2 wrap-anywhere">
          {offered.map((candidate) => (
            <Checkbox
              key={candidate.id}
              checked={ticked.includes(candidate.id)}
              onChange={({ target }) =>
                setTicked(target.checked ? [...ticked, candidate.id] : ticked.filter((other) => other !== candidate.id))
              }
            >
              {candidate.label}
            </Checkbox>
          ))}
          {offered.length === 0 && <p className="text-muted">{t(query ? 'routes.noMatch' : 'suites.run.noModels')}</p>}
        </div>
      </fieldset>
      {isJudged && <JudgeField value={judge} onChange={setJudge} />}
      <div className="grid grid-cols-2 gap-4">
        <Field label={t('suites.run.repeat')} help={t('suites.run.repeatHelp')} error={repeatError}>
          {(control) => (
            <Input
              {...control}
              inputMode="numeric"
              value={repeatText}
              onChange={({ target }) => setRepeat(target.value)}
            />
          )}
        </Field>
        <Field label={t('suites.run.cap')} help={t('suites.run.capHelp')} error={capError}>
          {(control) => (
            <Input
              {...control}
              inputMode="decimal"
              placeholder={t('suites.optional')}
              value={capText}
              onChange={({ target }) => setCap(target.value)}
            />
          )}
        </Field>
      </div>
    </ActionDialog>
  )
}
