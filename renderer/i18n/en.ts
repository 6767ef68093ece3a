import activity from '#locales/en/activity.json'
import backups from '#locales/en/backups.json'
import budgets from '#locales/en/budgets.json'
import capture from '#locales/en/capture.json'
import common from '#locales/en/common.json'
import connections from '#locales/en/connections.json'
import errors from '#locales/en/errors.json'
import facts from '#locales/en/facts.json'
import files from '#locales/en/files.json'
import finder from '#locales/en/finder.json'
import form from '#locales/en/form.json'
import gateway from '#locales/en/gateway.json'
import health from '#locales/en/health.json'
import inspection from '#locales/en/inspection.json'
import jobs from '#locales/en/jobs.json'
import keys from '#locales/en/keys.json'
import models from '#locales/en/models.json'
import money from '#locales/en/money.json'
import options from '#locales/en/options.json'
import playground from '#locales/en/playground.json'
import providers from '#locales/en/providers.json'
import { reasons } from '#locales/en/reasons/index.ts'
import reply from '#locales/en/reply.json'
import routes from '#locales/en/routes.json'
import search from '#locales/en/search.json'
import settings from '#locales/en/settings.json'
import suggestions from '#locales/en/suggestions.json'
import suites from '#locales/en/suites.json'
import transfer from '#locales/en/transfer.json'
import verification from '#locales/en/verification.json'
import wizard from '#locales/en/wizard.json'
import workspaces from '#locales/en/workspaces.json'

export const en = {
  activity,
  backups,
  budgets,
  capture,
  common,
  connections,
  errors,
  facts,
  files,
  finder,
  form,
  gateway,
  health,
  inspection,
  jobs,
  keys,
  models,
  money,
  options,
  playground,
  providers,
  reasons,
  reply,
  routes,
  search,
  settings,
  suggestions,
  suites,
  transfer,
  verification,
  wizard,
  workspaces,
}
