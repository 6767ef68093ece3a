// The route is `#/models/view/model id`, where the view names the panel or dialog over the table.
// For `new`, the last part is what the model starts from. `routes` is the second tab. An inspection's views take the whole page.
import { useQuery } from '@tanstack/react-query'
import { Boxes, MessageSquare, Plus } from 'lucide-react'
import { Tabs } from 'radix-ui'
import { lazy, type ReactNode, Suspense } from 'react'
import { useTranslation } from 'react-i18next'
import { useModelAction } from '#renderer/core/mutations.ts'
import { QUERIES, useModels, usePresets, useProtocols, useRuns } from '#renderer/core/queries.ts'
import { navigate, openPlayground, useRoute } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { SourcePicker } from '#renderer/model-form/source-picker.tsx'
import { RoutesPanel } from '#renderer/routes/routes-panel.tsx'
import { Button } from '#renderer/ui/button.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { EmptyState, Page } from '#renderer/ui/page.tsx'
import { TAB_PANEL, TabList } from '#renderer/ui/tab-list.tsx'
import { BulkProgress } from './bulk-progress.tsx'
import { DefaultNotice } from './default-notice.tsx'
import { DeleteDialog } from './delete-dialog.tsx'
import { ModelDetail } from './model-detail.tsx'
import { ModelEditor } from './model-editor.tsx'
import { ModelList } from './model-list.tsx'
import { useBulk } from './use-bulk.ts'
import { WaitingNotice } from './waiting-notice.tsx'

const close = (): void => navigate('models')

/** Without its tab, a panel is plain content. */
const NO_TAB = { role: undefined, 'aria-labelledby': undefined }

const InspectionPage = lazy(() => import('#renderer/inspection/inspection-page.tsx'))

export function ModelsPage(): ReactNode {
  const [, view = ''] = useRoute()
  return ['card', 'inspect', 'compare'].includes(view) ? <InspectionPage /> : <ModelTabs />
}

function ModelTabs(): ReactNode {
  const { t } = useTranslation()
  const [, view, id] = useRoute()
  const models = useModels()
  // The table does not wait for the routes.
  const routes = useQuery(QUERIES.routes(useWorkspace())).data
  const run = useRuns().get(id ?? '')
  // Read here, so that opening a dialog never suspends the page under it.
  useProtocols()
  usePresets()
  const { mutate: act, error, variables: lastAction, reset } = useModelAction()
  const bulk = useBulk()
  const model = models.find((candidate) => candidate.id === id)
  const serving = models.filter(({ in_service }) => in_service).length
  const canChat = models.some(({ kind, in_service }) => kind === 'chat' && in_service)

  const tabs = (['models', 'routes'] as const).map((tab) => ({ id: tab, title: t(`models.tab.${tab}`) }))
  // A route chooses between models, so it takes two to need one.
  const offersRoutes = models.length > 1 || Boolean(routes?.length) || view === 'routes'
  const tabList = offersRoutes && <TabList label={t('models.title')} tabs={tabs} />
  const actions = (
    <>
      {tabList}
      <Button
        icon={MessageSquare}
        disabledReason={!canChat && t('models.why.noChatModel')}
        onClick={() => openPlayground()}
      >
        {t('models.openPlayground')}
      </Button>
      <Button variant="primary" icon={Plus} onClick={() => navigate('models', 'new')}>
        {t('models.add')}
      </Button>
    </>
  )
  const empty = models.length === 0
  return (
    <Tabs.Root
      value={view === 'routes' ? 'routes' : 'models'}
      onValueChange={(tab) => (tab === 'routes' ? navigate('models', tab) : close())}
      className="contents"
    >
      <Page
        title={t('models.title')}
        summary={empty ? undefined : t('models.summary', { serving, total: models.length })}
        actions={empty ? tabList : actions}
      >
        {error && view !== 'show' && (
          <div className="border-b p-3">
            <ErrorNotice error={error} action={<Button onClick={reset}>{t('common.dismiss')}</Button>} />
          </div>
        )}
        {routes && <DefaultNotice models={models} routes={routes} act={act} />}
        <Tabs.Content value="models" tabIndex={-1} className={TAB_PANEL} {...(!offersRoutes && NO_TAB)}>
          <WaitingNotice models={models} />
          {/* Drawn under the table, but reached by Tab before its rows. */}
          <Suspense>
            <BulkProgress bulk={bulk} />
          </Suspense>
          {empty ? <NoModels /> : <ModelList models={models} act={act} bulk={bulk} />}
        </Tabs.Content>
        <Tabs.Content value="routes" tabIndex={-1} className={TAB_PANEL}>
          <Suspense>
            <RoutesPanel act={act} />
          </Suspense>
        </Tabs.Content>
        {view === 'new' && !id && (
          <Dialog title={t('models.add')} shape="sheet" onClose={close}>
            <div className="flex min-h-0 flex-col gap-3 p-5">
              <SourcePicker onChoose={(source) => navigate('models', 'new', source)} />
            </div>
          </Dialog>
        )}
        {view === 'new' && id && <ModelEditor key={id} source={id} act={act} onClose={close} />}
        {view === 'edit' && model?.supported && <ModelEditor key={id} model={model} act={act} onClose={close} />}
        {view === 'copy' && model?.supported && (
          <ModelEditor key={`copy ${id}`} original={model} act={act} onClose={close} />
        )}
        {view === 'delete' && model && (
          <DeleteDialog models={[model]} onDelete={() => act({ action: 'remove', id: model.id })} onClose={close} />
        )}
        {view === 'show' && model && (
          <ModelDetail model={model} run={run} act={act} error={lastAction?.id === id ? error : null} onClose={close} />
        )}
      </Page>
    </Tabs.Root>
  )
}

function NoModels(): ReactNode {
  const { t } = useTranslation()
  return (
    <EmptyState icon={Boxes} title={t('models.empty.title')} text={t('models.empty.text')}>
      <Button onClick={() => navigate('setup')}>{t('models.empty.guide')}</Button>
      <Button onClick={() => navigate('settings', 'transfer')}>{t('models.empty.import')}</Button>
      <Button variant="primary" icon={Plus} onClick={() => navigate('models', 'new')}>
        {t('models.add')}
      </Button>
    </EmptyState>
  )
}
