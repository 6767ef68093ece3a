import { Activity, Boxes, Cable, ListChecks, MessagesSquare, Server, Settings } from 'lucide-react'
import { lazy } from 'react'
import { ModelsPage } from '#renderer/models/models-page.tsx'
import { SettingsPage } from '#renderer/settings/settings-page.tsx'

/** The sidebar, in order. An id is also the screen's route and the key of its title. */
export const SCREENS = [
  { id: 'models', icon: Boxes, Component: ModelsPage },
  { id: 'providers', icon: Server, Component: lazy(() => import('#renderer/providers/providers-page.tsx')) },
  { id: 'playground', icon: MessagesSquare, Component: lazy(() => import('#renderer/playground/playground-page.tsx')) },
  { id: 'suites', icon: ListChecks, Component: lazy(() => import('#renderer/suites/suites-page.tsx')) },
  { id: 'activity', icon: Activity, Component: lazy(() => import('#renderer/activity/activity-page.tsx')) },
  { id: 'gateway', icon: Cable, Component: lazy(() => import('#renderer/gateway/gateway-page.tsx')) },
  { id: 'settings', icon: Settings, Component: SettingsPage },
] as const
