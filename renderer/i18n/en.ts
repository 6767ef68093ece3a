import backups from '#locales/en/backups.json'
import callReasons from '#locales/en/call-reasons.json'
import common from '#locales/en/common.json'
import configReasons from '#locales/en/config-reasons.json'
import errors from '#locales/en/errors.json'
import form from '#locales/en/form.json'
import models from '#locales/en/models.json'
import networkReasons from '#locales/en/network-reasons.json'
import options from '#locales/en/options.json'
import playground from '#locales/en/playground.json'
import reply from '#locales/en/reply.json'
import playgroundReasons from '#locales/en/playground-reasons.json'
import fleetReasons from '#locales/en/fleet-reasons.json'
import transferReasons from '#locales/en/transfer-reasons.json'
import routes from '#locales/en/routes.json'
import workspaces from '#locales/en/workspaces.json'
import transfer from '#locales/en/transfer.json'
import keys from '#locales/en/keys.json'
import healthReasons from '#locales/en/health-reasons.json'
import activity from '#locales/en/activity.json'
import health from '#locales/en/health.json'
import gatewayReasons from '#locales/en/gateway-reasons.json'
import gateway from '#locales/en/gateway.json'
import settings from '#locales/en/settings.json'
import storeReasons from '#locales/en/store-reasons.json'
import suggestions from '#locales/en/suggestions.json'
import verification from '#locales/en/verification.json'
import wizard from '#locales/en/wizard.json'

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

export const en = {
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
