import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { BackupOutline } from '#shared/backups.ts'

const COUNTS = ['workspaces', 'models', 'routes', 'tokens', 'conversations', 'calls'] as const

/** What a restore replaces, over what it brings. */
export function OutlineTable({ outline }: { outline: BackupOutline }): ReactNode {
  const { t, i18n } = useTranslation()
  return (
    <table aria-label={t('backups.counts.title')} className="w-full text-right tabular-nums">
      <thead className="text-xs text-muted">
        <tr>
          <td />
          {COUNTS.map((name) => (
            <th key={name} scope="col" className="pb-1 pl-2 font-normal">
              {t(`backups.counts.${name}`)}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {(
          [
            ['now', outline.replaces],
            ['after', outline],
          ] as const
        ).map(([side, counts]) => (
          <tr key={side} className="border-t last:border-b">
            <th scope="row" className="py-1.5 text-left font-medium whitespace-nowrap">
              {t(`backups.counts.${side}`)}
            </th>
            {counts ? (
              COUNTS.map((name) => <td key={name}>{counts[name].toLocaleString(i18n.language)}</td>)
            ) : (
              <td colSpan={COUNTS.length} className="text-muted">
                {t('backups.counts.unknown')}
              </td>
            )}
          </tr>
        ))}
      </tbody>
    </table>
  )
}
