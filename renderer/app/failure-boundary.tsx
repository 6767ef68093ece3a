import { DatabaseZap, RotateCw, Unplug } from 'lucide-react'
import { Component, type ReactNode, useEffect, useRef } from 'react'
import { useTranslation } from 'react-i18next'
import { useOpenRestore } from '#renderer/backups/restore-host.tsx'
import { isStoreRefusal } from '#renderer/core/error-info.ts'
import { useConnectionFailure } from '#renderer/core/events.ts'
import { queryClient } from '#renderer/core/queries.ts'
import { Button } from '#renderer/ui/button.tsx'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'
import { EmptyState } from '#renderer/ui/page.tsx'

function Failure({ error, retry }: { error: unknown; retry: () => void }): ReactNode {
  const { t } = useTranslation()
  const { message, hint } = useErrorWording()(error)
  const openRestore = useOpenRestore()
  const refused = isStoreRefusal(error)
  const lost = useConnectionFailure() !== null
  const wasLost = useRef(lost)
  useEffect(() => {
    if (wasLost.current && !lost) retry()
    wasLost.current = lost
  }, [lost, retry])
  return (
    <main className="flex flex-1">
      <h1 className="sr-only">Modelbay</h1>
      <EmptyState icon={refused ? DatabaseZap : Unplug} title={message} text={hint}>
        <Button icon={RotateCw} onClick={retry}>
          {t('common.retry')}
        </Button>
        {refused && (
          <Button variant="primary" onClick={() => openRestore({ onRestored: retry })}>
            {t('backups.restore.offer')}
          </Button>
        )}
      </EmptyState>
    </main>
  )
}

/** Takes the whole window when what a screen needs cannot be read at all. */
export class FailureBoundary extends Component<{ children: ReactNode }, { error: unknown }> {
  override state = { error: null }

  static getDerivedStateFromError(error: unknown): { error: unknown } {
    return { error }
  }

  private readonly retry = (): void => {
    queryClient.clear()
    this.setState({ error: null })
  }

  override render(): ReactNode {
    return this.state.error ? <Failure error={this.state.error} retry={this.retry} /> : this.props.children
  }
}
