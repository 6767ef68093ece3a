// The alerts of scheduled suites. They also end with their schedule: see health/alert-status.ts.
import type { Db } from '#main/store/schema.ts'
import { deleteAlert, insertAlert, listAlerts, type StoredAlert, updateAlert } from '#main/store/tables/alerts.ts'
import type { SuiteNotice } from '#shared/health.ts'
import type { RunGrid } from '#shared/suites.ts'

type Subject = Pick<SuiteNotice, 'model_id' | 'model_name' | 'suite_id' | 'suite_name'>

async function alertsAbout(db: Db, suite_id: string): Promise<(StoredAlert & { news: SuiteNotice })[]> {
  return (await listAlerts(db)).flatMap(({ news, ...alert }) =>
    'suite_id' in news && news.suite_id === suite_id ? { ...alert, news } : [],
  )
}

export async function alertOfRefusal(db: Db, workspace: string, subject: Subject): Promise<void> {
  const alerted = await alertsAbout(db, subject.suite_id)
  if (alerted.some(({ news }) => news.kind === 'suite_refused' && news.model_id === subject.model_id)) return
  await insertAlert(db, workspace, Date.now(), { kind: 'suite_refused', ...subject })
}

/** Only a scheduled run raises an alert, and any run can end one. `keys` has each row's case key. */
export async function settleAlerts(
  db: Db,
  workspace: string,
  suite_name: string,
  run: RunGrid,
  keys: string[],
): Promise<void> {
  const { id: run_id, suite_id } = run
  const alerts = await alertsAbout(db, suite_id)
  for (const [column, { model_id, model_name }] of run.models.entries()) {
    const own = alerts.filter(({ news }) => news.model_id === model_id)
    const alerted = new Set(own.flatMap(({ news }) => (news.kind === 'suite_regressed' ? news.cases : [])))
    const cases = keys.filter((key, row) => {
      const verdict = run.verdicts[column]?.[row]
      if (alerted.has(key)) return verdict !== 'passed'
      return run.is_scheduled && verdict === 'failed' && run.before[column]?.[row] === 'passed'
    })
    const news = { kind: 'suite_regressed', model_id, model_name, suite_id, suite_name, run_id, cases } as const
    // Another failing case raises a new alert, even after a dismissal.
    const isNews = cases.some((key) => !alerted.has(key))
    for (const alert of own) {
      if (alert.news.kind === 'suite_regressed' && cases.length > 0 && !isNews) await updateAlert(db, alert.id, news)
      else await deleteAlert(db, alert.id)
    }
    if (isNews) await insertAlert(db, workspace, Date.now(), news)
  }
}
