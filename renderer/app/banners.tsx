import { DatabaseZap, Unplug } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useOpenRestore } from '#renderer/backups/restore-host.tsx'
import { useConnectionFailure } from '#renderer/core/events.ts'
import { useStoreRefusal } from '#renderer/core/store-refusal.ts'
import { Banner } from '#renderer/ui/banner.tsx'
import { Button } from '#renderer/ui/button.tsx'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'

export function Banners(): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  const openRestore = useOpenRestore()
  const refusal = useStoreRefusal()
  const disconnection = useConnectionFailure()
  if (refusal) {
    const action = <Button onClick={() => openRestore({})}>{t('backups.restore.offer')}</Button>
    return <Banner icon={DatabaseZap} {...word(refusal)} action={action} />
  }
  return disconnection ? <Banner icon={Unplug} {...word(disconnection)} /> : null
}
