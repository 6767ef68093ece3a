import { fitTuning } from '#main/client/fitting/request-fitter.ts'

/** A model to pass requests on to, which fits them as the gateway does. */
export function forwardTarget({ temperature = null, max_output_tokens = null, options = {}, ...rest }) {
  const fit = (tuning) => fitTuning(tuning, { temperature, max_output_tokens, options, note() {} })
  return { model: 'm', stream: false, options, fit, ...rest }
}
