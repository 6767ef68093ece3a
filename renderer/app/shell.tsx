import { type ReactNode, Suspense } from 'react'
import { useTranslation } from 'react-i18next'
import { hrefOf, useRoute } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { Logo } from '#renderer/ui/logo.tsx'
import { WorkspaceSwitcher } from '#renderer/workspaces/workspace-switcher.tsx'
import { SCREENS } from './screens.ts'

export function Shell(): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const [route] = useRoute()
  const current = SCREENS.find(({ id }) => id === route) ?? SCREENS[0]
  return (
    <div className="flex min-h-0 flex-1">
      <nav aria-label={t('common.navigation')} className="flex w-13 shrink-0 flex-col gap-0.5 p-2 wide:w-48">
        <p className="flex h-13 items-center gap-2 px-2 text-[14px] font-semibold tracking-tight">
          <Logo />
          <span className="max-wide:sr-only">Modelbay</span>
        </p>
        {SCREENS.map(({ id, icon: Icon }) => (
          <a
            key={id}
            href={hrefOf(id)}
            title={t(`${id}.title`)}
            aria-current={id === current.id ? 'page' : undefined}
            className="flex h-8 items-center gap-2.5 rounded-md px-2.5 font-medium text-muted hover:text-ink aria-[current]:bg-line aria-[current]:text-ink"
          >
            <Icon size={16} />
            <span className="max-wide:sr-only">{t(`${id}.title`)}</span>
          </a>
        ))}
        <WorkspaceSwitcher />
      </nav>
      <main
        tabIndex={-1}
        className="my-2 mr-2 flex min-w-0 flex-1 flex-col overflow-hidden rounded-xl border bg-surface shadow-xs outline-none"
      >
        {/* Keyed, so that nothing typed, selected or awaited outlives a switch of workspace or screen. */}
        <Suspense key={`${workspace} ${current.id}`}>
          <current.Component />
        </Suspense>
      </main>
    </div>
  )
}
