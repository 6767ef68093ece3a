import { useMutation, useQuery } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Select } from '#renderer/ui/controls.tsx'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import type { ScheduledSuite } from '#shared/suites.ts'
import { JudgeField, needsJudge } from './judge-field.tsx'
import { useSuites } from './queries.ts'

/** Chooses the suite that a model's scheduled retest runs. */
export function ScheduledSuiteFields({ id }: { id: string }): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  const workspace = useWorkspace()
  const suites = useSuites()
  const scheduled = useQuery({
    // Turning the retest off forgets its suite, so this is not kept once the fields have gone.
    gcTime: 0,
    queryKey: ['suites', workspace, 'scheduled'],
    queryFn: () => api.suites.scheduled({ workspace }),
  })
  const [awaitingJudge, setAwaitingJudge] = useState<ScheduledSuite>()
  const save = useMutation({
    async mutationFn({ suite_id, judge_id }: ScheduledSuite) {
      const isJudged = suite_id !== '' && needsJudge((await api.suites.get({ workspace, id: suite_id })).suite)
      if (isJudged && !judge_id) return setAwaitingJudge({ suite_id, judge_id })
      await api.suites.schedule({
        workspace,
        id,
        suite_id: suite_id || null,
        judge_id: (isJudged && judge_id) || undefined,
      })
      await scheduled.refetch()
      setAwaitingJudge(undefined)
    },
  })
  const choice = save.isPending ? save.variables : (awaitingJudge ?? scheduled.data?.[id])
  const { suite_id = '', judge_id = null } = choice ?? {}
  const error = save.error ?? scheduled.error
  if (suites.length === 0) return null
  return (
    <div className="mt-3 grid grid-cols-2 gap-4">
      <Field
        label={t('suites.schedule.label')}
        help={t('suites.schedule.help')}
        error={error ? word(error).hint : awaitingJudge && t('suites.schedule.needsJudge')}
      >
        {(control) => (
          <Select
            {...control}
            value={suite_id}
            onChange={({ target }) => save.mutate({ suite_id: target.value, judge_id })}
          >
            <option value="">{t('suites.schedule.none')}</option>
            {suites.map((suite) => (
              <option key={suite.id} value={suite.id}>
                {suite.name}
              </option>
            ))}
          </Select>
        )}
      </Field>
      {(awaitingJudge ?? judge_id) && (
        <JudgeField value={judge_id ?? ''} onChange={(judge) => save.mutate({ suite_id, judge_id: judge })} />
      )}
    </div>
  )
}
