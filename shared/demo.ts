/** The demo's port differs in every process, so its models are stored under a host that can never resolve. */
export const DEMO_ORIGIN = 'http://demo.modelbay.invalid'

export function isDemo(base_url: string): boolean {
  return URL.parse(base_url)?.origin === DEMO_ORIGIN
}

/** The dishonest demo is the same script behind a cheating relay, under this path. */
export const DISHONEST_PATH = '/dishonest'
