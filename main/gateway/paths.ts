const VERSIONS = /^(?:\/+(v1(?:beta)?)(?=\/))*\/+/

/** The paths that a client may mean, likeliest first. A missing or doubled version and a stray slash are forgiven. */
export function spellingsOf(path: string): string[] {
  const [head = '', version = 'v1'] = VERSIONS.exec(path) ?? []
  const rest = path.slice(head.length, path.endsWith('/') ? -1 : undefined)
  return [`/${version}/${rest}`, `/v1/${rest}`]
}
