import backups from '#locales/zh-CN/backups.json'
import callReasons from '#locales/zh-CN/call-reasons.json'
import common from '#locales/zh-CN/common.json'
import configReasons from '#locales/zh-CN/config-reasons.json'
import errors from '#locales/zh-CN/errors.json'
import form from '#locales/zh-CN/form.json'
import models from '#locales/zh-CN/models.json'
import networkReasons from '#locales/zh-CN/network-reasons.json'
import options from '#locales/zh-CN/options.json'
import playground from '#locales/zh-CN/playground.json'
import reply from '#locales/zh-CN/reply.json'
import playgroundReasons from '#locales/zh-CN/playground-reasons.json'
import fleetReasons from '#locales/zh-CN/fleet-reasons.json'
import transferReasons from '#locales/zh-CN/transfer-reasons.json'
import routes from '#locales/zh-CN/routes.json'
import workspaces from '#locales/zh-CN/workspaces.json'
import transfer from '#locales/zh-CN/transfer.json'
import keys from '#locales/zh-CN/keys.json'
import healthReasons from '#locales/zh-CN/health-reasons.json'
import activity from '#locales/zh-CN/activity.json'
import health from '#locales/zh-CN/health.json'
import gatewayReasons from '#locales/zh-CN/gateway-reasons.json'
import gateway from '#locales/zh-CN/gateway.json'
import settings from '#locales/zh-CN/settings.json'
import storeReasons from '#locales/zh-CN/store-reasons.json'
import suggestions from '#locales/zh-CN/suggestions.json'
import verification from '#locales/zh-CN/verification.json'
import wizard from '#locales/zh-CN/wizard.json'

const reasons = {
  ...callReasons,
  ...configReasons,
  ...networkReasons,
  ...playgroundReasons,
  ...fleetReasons,
  ...gatewayReasons,
  ...healthReasons,
  ...transferReasons,
  ...storeReasons,
}

export const zh = {
  backups,
  common,
  errors,
  form,
  models,
  options,
  playground,
  reasons,
  reply,
  keys,
  routes,
  transfer,
  workspaces,
  activity,
  health,
  gateway,
  settings,
  suggestions,
  verification,
  wizard,
}
