import { type ReactNode, Suspense, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { navigate } from '#renderer/core/route.ts'
import { useJobs } from '#renderer/jobs/use-jobs.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import type { FoundImport } from '#shared/finder.ts'
import { Finder } from './finder.tsx'
import { FOOTER, FoundResults } from './found-results.tsx'

export function FinderDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  return (
    <Dialog title={t('finder.title')} shape="box" holdsInput onClose={onClose}>
      <Suspense>
        <Steps onClose={onClose} />
      </Suspense>
    </Dialog>
  )
}

function Steps({ onClose }: { onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const [imported, setImported] = useState<FoundImport>()
  const job = useJobs('test').find(({ id }) => id === imported?.job?.id)
  function showModels(): void {
    onClose()
    navigate('models')
  }
  if (!job)
    return (
      <>
        <p className="border-b px-4 py-2.5 text-muted">{t('finder.text')}</p>
        <Finder back={null} onImported={(result) => (result.job ? setImported(result) : showModels())} />
      </>
    )
  return (
    <>
      <FoundResults job={job} skipped={imported?.skipped} />
      <div className={`${FOOTER} justify-end`}>
        <Button variant="primary" autoFocus onClick={showModels}>
          {t('wizard.done')}
        </Button>
      </div>
    </>
  )
}
