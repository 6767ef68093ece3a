import { type ReactNode, Suspense, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { usePresets } from '#renderer/core/queries.ts'
import { navigate } from '#renderer/core/route.ts'
import { ModelForm } from '#renderer/model-form/model-form.tsx'
import { Button } from '#renderer/ui/button.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { firstFailure, probesOf } from '#renderer/verification/probes.ts'
import type { ModelView } from '#shared/models.ts'
import type { ModelProps } from './use-commands.ts'

interface ModelEditorProps extends Pick<ModelProps, 'act'> {
  model?: ModelView
  /** For a new model, the one that it is a copy of. */
  original?: ModelView
  /** For a new model, what the user chose to start from. */
  source?: string
  onClose: () => void
}

export function ModelEditor({ model, original, source, act, onClose }: ModelEditorProps): ReactNode {
  const { t } = useTranslation()
  // The revision stays as it was on opening, so that an edit made elsewhere is a conflict and is not overwritten.
  const [opened] = useState(model)
  // A test may end after the editor has opened. Its failure counts only if it is about the values in the form.
  const tested = model?.security_revision === opened?.security_revision ? model : opened
  const preset = usePresets().find(({ id }) => id === source)
  const addTitle = preset ? t('models.addFrom', { name: preset.name }) : t('models.add')
  const newTitle = original ? t('models.copyTitle', { name: original.name }) : addTitle
  return (
    <Suspense>
      <Dialog
        title={opened ? t('models.editTitle', { name: opened.name }) : newTitle}
        shape="sheet"
        holdsInput
        onClose={onClose}
      >
        <ModelForm
          saved={model && opened && { ...model, config_revision: opened.config_revision }}
          original={original}
          source={source}
          testFailure={firstFailure(probesOf(tested))}
          onSave={onClose}
          onReplaced={({ id }) => navigate('models', 'show', id)}
          onSaveAndTest={({ id }) => {
            navigate('models', 'show', id)
            act({ action: 'test', id })
          }}
          leave={
            <Button variant="ghost" onClick={source ? () => navigate('models', 'new') : onClose} className="-ml-3">
              {t(source ? 'wizard.back' : 'common.cancel')}
            </Button>
          }
        />
      </Dialog>
    </Suspense>
  )
}
