import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useRuns } from '#renderer/core/queries.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Select } from '#renderer/ui/controls.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { lacksDefault, type ModelView } from '#shared/models.ts'
import type { ModelProps } from './use-commands.ts'

const DISMISSED = 'dismissed-default-notice'

interface DefaultNoticeProps extends Pick<ModelProps, 'act'> {
  models: ModelView[]
}

/** Says that the workspace has no default model, or that a bulk test has just chosen one. */
export function DefaultNotice({ models, act }: DefaultNoticeProps): ReactNode {
  const model = models.find(({ is_default }) => is_default)
  if (model) return <ChosenByTest model={model} />
  return lacksDefault(models) && <NoDefault models={models} act={act} />
}

function ChosenByTest({ model }: { model: ModelView }): ReactNode {
  const { t } = useTranslation()
  const run = useRuns().get(model.id)
  const [dismissed, setDismissed] = useState(() => sessionStorage.getItem(DISMISSED))
  if (!run?.in_bulk || !run.result?.made_default || run.result.attempt_id === dismissed) return null
  const { attempt_id } = run.result

  function dismiss(): void {
    sessionStorage.setItem(DISMISSED, attempt_id)
    setDismissed(attempt_id)
  }

  return (
    <div className="border-b p-3">
      <Notice
        tone="info"
        title={t('models.madeDefault.title', { name: model.name })}
        action={<Button onClick={dismiss}>{t('models.madeDefault.dismiss')}</Button>}
      >
        {t('models.madeDefault.text')}
      </Notice>
    </div>
  )
}

function NoDefault({ models, act }: DefaultNoticeProps): ReactNode {
  const { t } = useTranslation()
  const [chosenId, setChosenId] = useState<string>()
  const eligible = models.filter(
    (model) => model.kind === 'chat' && model.in_service && model.trust_status === 'verified',
  )
  const chosen = eligible.find(({ id }) => id === chosenId) ?? eligible[0]
  const action = chosen && (
    <div className="flex gap-2">
      <Select
        aria-label={t('models.noDefault.label')}
        value={chosen.id}
        onChange={({ target }) => setChosenId(target.value)}
        className="w-44"
      >
        {eligible.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </Select>
      <Button onClick={() => act({ action: 'makeDefault', id: chosen.id })}>{t('models.action.makeDefault')}</Button>
    </div>
  )
  return (
    <div className="border-b p-3">
      <Notice tone="warn" title={t('models.noDefault.title')} action={action}>
        {t(chosen ? 'models.noDefault.choose' : 'models.noDefault.enable')}
      </Notice>
    </div>
  )
}
