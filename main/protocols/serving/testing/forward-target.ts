import { RequestFitter } from '#main/client/request-fitter.ts'

/** A model to pass requests on to, which fits them as the gateway does. */
export function forwardTarget({ temperature = null, max_output_tokens = null, options = {}, ...rest }) {
  const target = { snapshot: { temperature, max_output_tokens }, endpoint: { options }, control: {} }
  const fit = (tuning) => new RequestFitter('passed_on').fitPassedOn(tuning, target)
  return { model: 'm', stream: false, options, fit, ...rest }
}
