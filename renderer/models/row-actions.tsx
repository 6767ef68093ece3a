import { Ellipsis, Play } from 'lucide-react'
import { type ReactNode, useDeferredValue } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '#renderer/ui/button.tsx'
import { Menu } from '#renderer/ui/menu.tsx'
import { type ModelProps, useCommands } from './use-commands.ts'

/** The menu and tooltips are the slowest part of a row to render, so a new or refilled row first shows plain icons. */
export function RowActions(props: ModelProps): ReactNode {
  const { id } = props.model
  if (useDeferredValue(id, '') === id) return <Actions {...props} />
  return (
    <div className="flex justify-end text-muted *:m-2.25">
      <Play size={14} />
      <Ellipsis size={14} />
    </div>
  )
}

function Actions(props: ModelProps): ReactNode {
  const { t } = useTranslation()
  const { name } = props.model
  const { test, ...others } = useCommands(props)
  return (
    <div className="flex justify-end">
      <Button
        variant="ghost"
        icon={test.icon}
        aria-label={t('models.actionOn', { action: test.label, name })}
        disabledReason={test.disabledReason}
        onClick={test.run}
      />
      <Menu label={t('models.actionsFor', { name })} commands={Object.values(others)} />
    </div>
  )
}
