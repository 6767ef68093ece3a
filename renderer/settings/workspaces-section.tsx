import { useMutation } from '@tanstack/react-query'
import { Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Input } from '#renderer/ui/controls.tsx'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { Form } from '#renderer/ui/form.tsx'
import { Badge } from '#renderer/ui/status.tsx'
import { chooseWorkspace } from '#renderer/workspaces/chosen.ts'
import { RemoveWorkspaceDialog } from '#renderer/workspaces/remove-workspace-dialog.tsx'
import { useWorkspaces } from '#renderer/workspaces/use-workspaces.ts'
import { DEFAULT_WORKSPACE } from '#shared/models.ts'
import { Row, Section } from './section.tsx'

export function WorkspacesSection(): ReactNode {
  const { t } = useTranslation()
  const current = useWorkspace()
  const workspaces = useWorkspaces()
  const [removing, setRemoving] = useState<string>()
  return (
    <Section title={t('workspaces.title')}>
      {workspaces.map(({ name, models }) => (
        <Row key={name} label={name} help={t('workspaces.models', { count: models })}>
          {(labelId) => (
            <div className="flex items-center gap-2">
              {name === current ? (
                <Badge accent>{t('workspaces.current')}</Badge>
              ) : (
                <Button aria-describedby={labelId} onClick={() => chooseWorkspace(name)}>
                  {t('workspaces.switch')}
                </Button>
              )}
              <Button
                variant="ghost"
                icon={Trash2}
                aria-label={t('workspaces.remove.open', { name })}
                disabledReason={name === DEFAULT_WORKSPACE && t('workspaces.defaultStays')}
                onClick={() => setRemoving(name)}
              />
            </div>
          )}
        </Row>
      ))}
      <NewWorkspace />
      {removing && <RemoveWorkspaceDialog name={removing} onClose={() => setRemoving(undefined)} />}
    </Section>
  )
}

function NewWorkspace(): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  const [name, setName] = useState('')
  const create = useMutation({ mutationFn: () => api.workspaces.create({ name: name.trim() }) })
  return (
    <Form className="px-4 py-3" onSubmit={() => create.mutate(undefined, { onSuccess: () => setName('') })}>
      <Field label={t('workspaces.new')} help={t('workspaces.help')} error={create.error && word(create.error).hint}>
        {(control) => (
          <div className="flex gap-2">
            <Input
              {...control}
              value={name}
              onChange={({ target }) => {
                create.reset()
                setName(target.value)
              }}
            />
            <Button
              type="submit"
              disabledReason={create.isPending ? t('common.working') : !name.trim() && t('workspaces.needsName')}
            >
              {t('workspaces.create')}
            </Button>
          </div>
        )}
      </Field>
    </Form>
  )
}
