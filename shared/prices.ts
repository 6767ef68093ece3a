/** Dollars for a million tokens. Where a rate is unset, those tokens cost what other input or output does. */
export interface Rates {
  input: number
  output: number
  cache_read?: number
  cache_write?: number
}

export interface Price extends Rates {}
