import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { navigate } from '#renderer/core/route.ts'
import { ModelForm } from '#renderer/model-form/model-form.tsx'
import { Button } from '#renderer/ui/button.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { firstFailure, probesOf } from '#renderer/verification/probes.ts'
import type { ModelView } from '#shared/models.ts'
import type { ModelProps } from './use-commands.ts'

interface ModelEditorProps extends Pick<ModelProps, 'act'> {
  model?: ModelView
  onClose: () => void
}

export function ModelEditor({ model, act, onClose }: ModelEditorProps): ReactNode {
  const { t } = useTranslation()
  // The revision stays as it was on opening, so that an edit made elsewhere is a conflict and is not overwritten.
  const [opened] = useState(model)
  return (
    <Dialog
      title={opened ? t('models.editTitle', { name: opened.name }) : t('models.add')}
      shape="sheet"
      holdsInput
      onClose={onClose}
    >
      <ModelForm
        saved={model && opened && { ...model, config_revision: opened.config_revision }}
        testFailure={firstFailure(probesOf(opened))}
        onSave={onClose}
        onSaveAndTest={({ id }) => {
          navigate('models', 'show', id)
          act({ action: 'test', id })
        }}
        leave={
          <Button variant="ghost" onClick={onClose} className="-ml-3">
            {t('common.cancel')}
          </Button>
        }
      />
    </Dialog>
  )
}
