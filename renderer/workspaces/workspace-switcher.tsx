import { Check, ChevronsUpDown } from 'lucide-react'
import { DropdownMenu } from 'radix-ui'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { navigate } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { useHealthReport } from '#renderer/health/queries.ts'
import { cx } from '#renderer/ui/cx.ts'
import { useMenuParts } from '#renderer/ui/menu.tsx'
import { chooseWorkspace } from './chosen.ts'
import { useWorkspaces } from './use-workspaces.ts'

const ITEM = 'relative cursor-default truncate rounded-md py-1.5 pr-2 pl-7 outline-none data-highlighted:bg-hover'

export function WorkspaceSwitcher(): ReactNode {
  const { t } = useTranslation()
  const current = useWorkspace()
  const workspaces = useWorkspaces()
  const { root, trigger, content } = useMenuParts()
  const elsewhere = useHealthReport((report) => report.elsewhere) ?? []
  const alertsIn = new Map(elsewhere.map(({ workspace, alerts }) => [workspace, alerts]))
  if (workspaces.length < 2) return null
  const label = t('workspaces.switcher', { name: current })
  return (
    <DropdownMenu.Root {...root}>
      <DropdownMenu.Trigger
        {...trigger}
        title={label}
        className="relative mt-auto flex h-9 items-center gap-2 rounded-md px-1.5 font-medium hover:bg-line"
      >
        <span className="sr-only">{label}</span>
        <span
          aria-hidden
          className="grid size-6 shrink-0 place-items-center rounded-md border border-edge bg-surface text-xs font-semibold uppercase"
        >
          {Array.from(current)[0]}
        </span>
        <span aria-hidden className="flex-1 truncate text-left max-wide:hidden">
          {current}
        </span>
        {elsewhere.length > 0 && (
          <span className="absolute top-1 left-6 size-2.5 rounded-full border border-surface bg-warn">
            <span className="sr-only">{t('health.alert.elsewhere')}</span>
          </span>
        )}
        <ChevronsUpDown size={14} className="text-muted max-wide:hidden" />
      </DropdownMenu.Trigger>
      <DropdownMenu.Content
        {...content}
        side="top"
        align="start"
        className="z-40 max-h-96 w-56 overflow-y-auto rounded-lg border border-edge bg-surface p-1 shadow-lg outline-none"
      >
        <DropdownMenu.RadioGroup value={current} onValueChange={chooseWorkspace}>
          {workspaces.map(({ name }) => (
            <DropdownMenu.RadioItem key={name} value={name} className={cx(ITEM, alertsIn.has(name) && 'pr-20!')}>
              <DropdownMenu.ItemIndicator className="absolute top-2.25 left-2 text-accent">
                <Check size={14} />
              </DropdownMenu.ItemIndicator>
              {name}
              {alertsIn.has(name) && (
                <span className="absolute top-2 right-2 text-xs font-medium text-warn">
                  {t('health.alert.count', { count: alertsIn.get(name) })}
                </span>
              )}
            </DropdownMenu.RadioItem>
          ))}
        </DropdownMenu.RadioGroup>
        <DropdownMenu.Separator className="-mx-1 my-1 border-t" />
        <DropdownMenu.Item className={ITEM} onSelect={() => navigate('settings', 'workspaces')}>
          {t('workspaces.manage')}
        </DropdownMenu.Item>
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  )
}
