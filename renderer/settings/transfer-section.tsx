import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { FinderDialog } from '#renderer/finder/finder-dialog.tsx'
import { ExportDialog } from '#renderer/transfer/export-dialog.tsx'
import { ImportDialog } from '#renderer/transfer/import-dialog.tsx'
import { Button } from '#renderer/ui/button.tsx'
import { Row, Section } from './section.tsx'

export function TransferSection(): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const [open, setOpen] = useState<'find' | 'import' | 'export'>()
  return (
    <Section title={t('transfer.title')}>
      <Row label={t('finder.title')} help={t('finder.offer')}>
        {() => <Button onClick={() => setOpen('find')}>{t('finder.open')}</Button>}
      </Row>
      {(['import', 'export'] as const).map((way) => (
        <Row key={way} label={t(`transfer.${way}.title`, { workspace })} help={t(`transfer.${way}.help`)}>
          {() => <Button onClick={() => setOpen(way)}>{t(`transfer.${way}.open`)}</Button>}
        </Row>
      ))}
      {open === 'find' && <FinderDialog onClose={() => setOpen(undefined)} />}
      {open === 'import' && <ImportDialog onClose={() => setOpen(undefined)} />}
      {open === 'export' && <ExportDialog onClose={() => setOpen(undefined)} />}
    </Section>
  )
}
