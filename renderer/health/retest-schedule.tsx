import { useMutation, useQuery } from '@tanstack/react-query'
import { type ReactNode, Suspense } from 'react'
import { useTranslation } from 'react-i18next'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { ScheduledSuiteFields } from '#renderer/suites/scheduled-suite.tsx'
import { api } from '#renderer/transport.ts'
import { Select } from '#renderer/ui/controls.tsx'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'

const USUAL_HOURS = [1, 6, 24, 168]

export function RetestSchedule({ id }: { id: string }): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  const workspace = useWorkspace()
  const schedules = useQuery({
    queryKey: ['health', workspace, 'schedules'],
    queryFn: () => api.health.schedules({ workspace }),
  })
  const save = useMutation({
    mutationFn: (hours: number | null) => api.health.schedule({ workspace, id, hours }),
    onSuccess: () => schedules.refetch(),
  })
  const hours = save.isPending ? save.variables : schedules.data?.[id]
  const offered = [...new Set(hours ? [...USUAL_HOURS, hours] : USUAL_HOURS)].toSorted((a, b) => a - b)
  const error = save.error ?? schedules.error
  return (
    <div>
      <Field label={t('health.retest.label')} help={t('health.retest.help')} error={error && word(error).hint}>
        {(control) => (
          <Select
            {...control}
            value={hours ?? ''}
            onChange={({ target }) => save.mutate(Number(target.value) || null)}
            className="w-48"
          >
            <option value="">{t('health.retest.off')}</option>
            {offered.map((every) => (
              <option key={every} value={every}>
                {every % 24
                  ? t('health.retest.hours', { count: every })
                  : t('health.retest.days', { count: every / 24 })}
              </option>
            ))}
          </Select>
        )}
      </Field>
      {schedules.data?.[id] && (
        <Suspense>
          <ScheduledSuiteFields id={id} />
        </Suspense>
      )}
    </div>
  )
}
