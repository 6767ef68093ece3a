// The routes are `#/models/card/ID`, `#/models/inspect/ID` for the plan over that card, and `#/models/compare/ID,ID`.
import type { ReactNode } from 'react'
import { useModels } from '#renderer/core/queries.ts'
import { useRoute } from '#renderer/core/route.ts'
import { MAX_COMPARED } from '#shared/report-card.ts'
import { CardPage } from './card-page.tsx'
import { ComparisonPage } from './comparison-page.tsx'
import { ModelGone } from './report-frame.tsx'

export default function InspectionPage(): ReactNode {
  const [, view, ids = ''] = useRoute()
  const all = useModels()
  const models = [...new Set(ids.split(',', MAX_COMPARED))].flatMap((id) => all.find((model) => model.id === id) ?? [])
  const [first] = models
  if (!first) return <ModelGone />
  if (models.length > 1) return <ComparisonPage models={models} />
  return <CardPage key={first.id} model={first} isPlanning={view === 'inspect'} />
}
