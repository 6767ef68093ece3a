import { useMutation, useSuspenseQuery } from '@tanstack/react-query'
import { CircleCheck, CircleDashed, CirclePause, Play, SlidersHorizontal, TriangleAlert } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useProtocolLabel } from '#renderer/core/queries.ts'
import { navigate } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Badge, Status } from '#renderer/ui/status.tsx'
import type { Rollout } from '#shared/health.ts'
import { Section } from './section.tsx'
import { useHealthWording } from './use-wording.ts'

/** The worst first, which is also the list's order. */
const STATES = [
  { id: 'paused', tone: 'bad', icon: CirclePause, holds: ({ paused_at }: Rollout) => paused_at !== null },
  { id: 'warning', tone: 'warn', icon: TriangleAlert, holds: ({ breaches }: Rollout) => breaches.length > 0 },
  { id: 'healthy', tone: 'good', icon: CircleCheck, holds: ({ samples }: Rollout) => samples > 0 },
  { id: 'quiet', tone: 'idle', icon: CircleDashed, holds: () => true },
] as const

const stateOf = (rollout: Rollout): (typeof STATES)[number] => STATES.find(({ holds }) => holds(rollout)) ?? STATES[3]
const rankOf = (rollout: Rollout): number => STATES.indexOf(stateOf(rollout))

export function GuardSection(): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const { data: rollouts } = useSuspenseQuery({
    queryKey: ['health', workspace, 'rollouts'],
    queryFn: () => api.health.rollouts({ workspace }),
  })
  const thresholds = (
    <Button icon={SlidersHorizontal} onClick={() => navigate('settings', 'guard')}>
      {t('health.thresholds')}
    </Button>
  )
  return (
    <Section title={t('health.settings.guard')} intro={t('health.intro')} action={thresholds} empty={t('health.empty')}>
      {rollouts
        .toSorted((a, b) => rankOf(a) - rankOf(b))
        .map((rollout) => (
          <RolloutRow key={`${rollout.api_protocol} ${rollout.endpoint_host}`} rollout={rollout} />
        ))}
    </Section>
  )
}

function RolloutRow({ rollout }: { rollout: Rollout }): ReactNode {
  const { t } = useTranslation()
  const { moment } = useFormat()
  const word = useHealthWording()
  const labelOf = useProtocolLabel()
  const { id, tone, icon } = stateOf(rollout)
  return (
    <li className="flex gap-4 px-4 py-3 tabular-nums">
      <div className="w-24 shrink-0 font-medium">
        <Status tone={tone} icon={icon}>
          {t(`health.state.${id}`)}
        </Status>
      </div>
      <div className="min-w-0 flex-1 space-y-1.5">
        <div className="flex items-baseline justify-between gap-4">
          <h3 className="font-medium wrap-anywhere">
            {labelOf(rollout.api_protocol)} <span className="font-normal text-muted">· {rollout.endpoint_host}</span>
          </h3>
          <p className="shrink-0 text-xs text-muted">
            {t('health.judged', { count: rollout.samples, at: moment(rollout.judged_at) })}
          </p>
        </div>
        {rollout.breaches.map((breach) => (
          <p key={breach.rule}>
            {word.breach(breach)} {breach.warns_only && <Badge>{t('health.warnsOnly')}</Badge>}
          </p>
        ))}
        {rollout.paused_at && <Pause rollout={rollout} since={rollout.paused_at} />}
      </div>
    </li>
  )
}

function Pause({ rollout, since }: { rollout: Rollout; since: string }): ReactNode {
  const { t } = useTranslation()
  const { moment } = useFormat()
  const workspace = useWorkspace()
  const { api_protocol, endpoint_host, resumable_at } = rollout
  const resume = useMutation({ mutationFn: () => api.health.resume({ workspace, api_protocol, endpoint_host }) })
  const [now, setNow] = useState(Date.now)
  useEffect(() => {
    const ticking = setInterval(() => setNow(Date.now()), 1000)
    return () => clearInterval(ticking)
  }, [])
  const wait =
    resumable_at !== null && now < Date.parse(resumable_at) && t('health.resumableAt', { at: moment(resumable_at) })
  return (
    <>
      <div className="flex items-center gap-4 rounded-lg bg-canvas px-3 py-2">
        <div className="flex-1">
          <p className="font-medium">{wait || t('health.resumable')}</p>
          <p className="text-muted">{t('health.pausedSince', { at: moment(since) })}</p>
        </div>
        <Button
          icon={Play}
          variant={wait ? 'secondary' : 'primary'}
          disabledReason={resume.isPending ? t('common.working') : wait}
          onClick={() => resume.mutate()}
        >
          {t('health.resume')}
        </Button>
      </div>
      <ErrorNotice error={resume.error} />
    </>
  )
}
