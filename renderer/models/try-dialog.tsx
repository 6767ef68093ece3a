import { MessageSquare } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useModels, useProtocolLabel } from '#renderer/core/queries.ts'
import { redirect } from '#renderer/core/route.ts'
import { QuickReply } from '#renderer/reply/quick-reply.tsx'
import { Button } from '#renderer/ui/button.tsx'
import { Select } from '#renderer/ui/controls.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { EmptyState } from '#renderer/ui/page.tsx'
import { isDemo } from '#shared/demo.ts'
import type { ModelView } from '#shared/models.ts'

export function TryDialog({ id, onClose }: { id?: string; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const labelOf = useProtocolLabel()
  const choices = useModels().filter(({ in_service }) => in_service)
  const model = choices.find((choice) => choice.id === id) ?? choices.find(({ is_default }) => is_default) ?? choices[0]
  const describe = ({ name, api_protocol, base_url }: ModelView): string =>
    [name, labelOf(api_protocol), isDemo(base_url) && t('common.demo')].filter(Boolean).join(' · ')
  return (
    <Dialog title={t('models.try.title')} shape="box" onClose={onClose}>
      {model ? (
        <div className="flex min-h-0 flex-col gap-3 overflow-y-auto p-5">
          <Field label={t('models.try.model')}>
            {(control) => (
              <Select {...control} value={model.id} onChange={(event) => redirect('models', 'try', event.target.value)}>
                {choices.map((choice) => (
                  <option key={choice.id} value={choice.id}>
                    {describe(choice)}
                  </option>
                ))}
              </Select>
            )}
          </Field>
          <QuickReply key={model.id} model={model} />
        </div>
      ) : (
        <EmptyState icon={MessageSquare} title={t('models.try.noneTitle')} text={t('models.try.noneText')}>
          <Button onClick={onClose}>{t('models.try.back')}</Button>
        </EmptyState>
      )}
    </Dialog>
  )
}
