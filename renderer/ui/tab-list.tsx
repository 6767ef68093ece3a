import { Tabs } from 'radix-ui'
import type { ReactNode } from 'react'

export const TAB_PANEL = 'flex min-h-0 flex-1 flex-col outline-none'

export function TabList({ label, tabs }: { label: string; tabs: { id: string; title: string }[] }): ReactNode {
  return (
    <Tabs.List aria-label={label} className="flex h-8 rounded-lg bg-hover p-0.5 not-last:mr-2">
      {tabs.map(({ id, title }) => (
        <Tabs.Trigger
          key={id}
          value={id}
          className="rounded-md px-3 font-medium whitespace-nowrap text-muted hover:text-ink aria-selected:bg-surface aria-selected:text-ink aria-selected:shadow-xs"
        >
          {title}
        </Tabs.Trigger>
      ))}
    </Tabs.List>
  )
}
