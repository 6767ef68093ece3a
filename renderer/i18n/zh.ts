import activity from '#locales/zh-CN/activity.json'
import backups from '#locales/zh-CN/backups.json'
import budgets from '#locales/zh-CN/budgets.json'
import capture from '#locales/zh-CN/capture.json'
import common from '#locales/zh-CN/common.json'
import connections from '#locales/zh-CN/connections.json'
import errors from '#locales/zh-CN/errors.json'
import facts from '#locales/zh-CN/facts.json'
import files from '#locales/zh-CN/files.json'
import finder from '#locales/zh-CN/finder.json'
import form from '#locales/zh-CN/form.json'
import gateway from '#locales/zh-CN/gateway.json'
import health from '#locales/zh-CN/health.json'
import inspection from '#locales/zh-CN/inspection.json'
import jobs from '#locales/zh-CN/jobs.json'
import keys from '#locales/zh-CN/keys.json'
import models from '#locales/zh-CN/models.json'
import money from '#locales/zh-CN/money.json'
import options from '#locales/zh-CN/options.json'
import playground from '#locales/zh-CN/playground.json'
import providers from '#locales/zh-CN/providers.json'
import { reasons } from '#locales/zh-CN/reasons/index.ts'
import reply from '#locales/zh-CN/reply.json'
import routes from '#locales/zh-CN/routes.json'
import search from '#locales/zh-CN/search.json'
import settings from '#locales/zh-CN/settings.json'
import suggestions from '#locales/zh-CN/suggestions.json'
import suites from '#locales/zh-CN/suites.json'
import transfer from '#locales/zh-CN/transfer.json'
import verification from '#locales/zh-CN/verification.json'
import wizard from '#locales/zh-CN/wizard.json'
import workspaces from '#locales/zh-CN/workspaces.json'

export const zh = {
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
