/** What a host gives the core. */
export interface Platform {
  version: string
  /** The data folder. */
  home: string
  env: Readonly<Record<string, string | undefined>>
}
