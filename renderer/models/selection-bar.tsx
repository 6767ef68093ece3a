import { Columns3, Pause, Play, Power, Trash2, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useRuns } from '#renderer/core/queries.ts'
import { navigate } from '#renderer/core/route.ts'
import { usePendingTasks } from '#renderer/jobs/use-jobs.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Checkbox } from '#renderer/ui/controls.tsx'
import type { ModelView } from '#shared/models.ts'
import { MAX_COMPARED } from '#shared/report-card.ts'
import { DeleteDialog } from './delete-dialog.tsx'
import type { Bulk } from './use-bulk.ts'

const ACTIONS = [
  ['enable', Power],
  ['disable', Pause],
] as const

interface SelectionBarProps {
  chosen: ModelView[]
  bulk: Bulk
  onClear: () => void
}

export function SelectionBar({ chosen, bulk, onClear }: SelectionBarProps): ReactNode {
  const { t } = useTranslation()
  const [deleting, setDeleting] = useState(false)
  const [enable, setEnable] = useState(false)
  const ids = chosen.map(({ id }) => id)
  const runs = useRuns()
  const tasks = usePendingTasks()
  const underTest = ids.every((id) => tasks?.has(id) || runs.get(id)?.running) && t('verification.underWay')
  const busy = bulk.report?.running && t('models.bulk.busy')
  const compared = chosen.filter(({ kind }) => kind === 'chat').map(({ id }) => id)
  const canCompare = compared.length > 1 && compared.length <= MAX_COMPARED
  return (
    <section
      aria-label={t('models.bulk.selection')}
      className="order-1 flex items-center gap-2 border-t bg-canvas py-2 pr-3 pl-5"
    >
      <p className="font-medium tabular-nums">{t('models.bulk.selected', { n: chosen.length })}</p>
      <Button variant="ghost" icon={X} aria-label={t('models.bulk.clear')} onClick={onClear} />
      <p className="min-w-0 flex-1 truncate text-xs text-muted max-wide:invisible">{t('models.bulk.rangeHint')}</p>
      <div className="mr-1 shrink-0">
        <Checkbox checked={enable} onChange={({ target }) => setEnable(target.checked)}>
          {t('models.bulk.enableOnPass')}
        </Checkbox>
      </div>
      <Button icon={Play} disabledReason={busy || underTest} onClick={() => bulk.test(ids, enable)}>
        {t('models.action.test')}
      </Button>
      <Button
        icon={Columns3}
        disabledReason={!canCompare && t('inspection.compareLimit', { max: MAX_COMPARED })}
        onClick={() => navigate('models', 'compare', compared.join(','))}
      >
        {t('inspection.compare')}
      </Button>
      {ACTIONS.map(([action, icon]) => (
        <Button key={action} icon={icon} disabledReason={busy} onClick={() => bulk.change({ action, ids })}>
          {t(`models.action.${action}`)}
        </Button>
      ))}
      <Button icon={Trash2} disabledReason={busy} onClick={() => setDeleting(true)} className="text-bad">
        {t('models.action.delete')}
      </Button>
      {deleting && (
        <DeleteDialog
          models={chosen}
          onDelete={() => bulk.change({ action: 'remove', ids })}
          onClose={() => setDeleting(false)}
        />
      )}
    </section>
  )
}
