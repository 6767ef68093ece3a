import {
  Copy,
  ListPlus,
  MessageSquare,
  Pause,
  Pencil,
  Play,
  Power,
  CircleStop,
  ScanEye,
  ScanSearch,
  Star,
  Trash2,
} from 'lucide-react'
import { useTranslation } from 'react-i18next'
import type { ModelAction } from '#renderer/core/mutations.ts'
import { navigate, openPlayground, providerRoute } from '#renderer/core/route.ts'
import type { Command } from '#renderer/ui/menu.tsx'
import type { ModelView } from '#shared/models.ts'
import type { VerificationRun } from '#shared/verification.ts'

export interface ModelProps {
  model: ModelView
  run?: VerificationRun
  act: (action: ModelAction) => void
}

type Commands = Record<'test' | 'edit' | 'toggle' | 'duplicate' | 'addMany' | 'remove', Command> &
  Partial<Record<'testOptional' | 'card' | 'makeDefault' | 'ask', Command>>

/** What can be done with a model, and why not, for its row and its detail panel alike. */
export function useCommands({ model, run, act }: ModelProps): Commands {
  const { t } = useTranslation()
  const { id } = model
  const unsupported = !model.supported && t('models.why.unsupported')
  const keyless = model.key_status === 'missing' && t('models.why.needsKey')
  const untested = unsupported || (model.trust_status !== 'verified' && t('models.why.untested'))
  const disabled = !model.in_service && (untested || t('models.why.disabled'))
  const chatOnly = {
    testOptional: {
      label: t('models.action.testOptional'),
      icon: ScanEye,
      run: () => act({ action: 'testOptional', id }),
      disabledReason: unsupported || keyless || (run?.running && t('verification.underWay')),
    },
    card: { label: t('inspection.open'), icon: ScanSearch, run: () => navigate('models', 'card', id) },
    makeDefault: {
      label: t('models.action.makeDefault'),
      icon: Star,
      run: () => act({ action: 'makeDefault', id }),
      disabledReason: model.is_default ? t('models.why.isDefault') : untested || disabled,
    },
    ask: {
      label: t('models.action.ask'),
      icon: MessageSquare,
      run: () => openPlayground(model.name),
      disabledReason: disabled,
    },
  }
  return {
    test: run?.running
      ? { label: t('models.action.stop'), icon: CircleStop, run: () => act({ action: 'stop', id }) }
      : {
          label: t('models.action.test'),
          icon: Play,
          run: () => act({ action: 'test', id }),
          disabledReason: unsupported || keyless,
        },
    edit: {
      label: t('models.action.edit'),
      icon: Pencil,
      run: () => navigate('models', 'edit', id),
      disabledReason: unsupported,
    },
    toggle: model.enabled
      ? { label: t('models.action.disable'), icon: Pause, run: () => act({ action: 'disable', id }) }
      : {
          label: t('models.action.enable'),
          icon: Power,
          run: () => act({ action: 'enable', id }),
          disabledReason: untested,
        },
    ...(model.kind === 'chat' && chatOnly),
    duplicate: {
      label: t('models.action.duplicate'),
      icon: Copy,
      run: () => navigate('models', 'copy', id),
      disabledReason: unsupported,
    },
    addMany: {
      label: t('models.action.addMany'),
      icon: ListPlus,
      run: () => navigate(...providerRoute(model.provider_id, 'more')),
      disabledReason: unsupported || keyless,
    },
    remove: {
      label: t('models.action.delete'),
      icon: Trash2,
      run: () => navigate('models', 'delete', id),
      danger: true,
    },
  }
}
