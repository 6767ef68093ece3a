/**
 * The first Node with zstd, the system's certificates and Node-API 10. Without the last, better-sqlite3 crashes.
 * Node 23 got them later than Node 22 did.
 */
export const NODE_FOR_THE_APP = { 22: 15, 23: 10 }

/** The linter's configuration, the benchmarks and the packaging are TypeScript with `await using`, run as it is. */
export const NODE_FOR_THE_TOOLS = { 24: 0 }

/**
 * @param {string} version
 * @param {Record<number, number>} firstMinors Of each major version that needs one. All later majors will do.
 */
export function isRecentEnough(version, firstMinors) {
  const [major = 0, minor = 0] = version.split('.').map(Number)
  return major >= Math.min(...Object.keys(firstMinors).map(Number)) && minor >= (firstMinors[major] ?? 0)
}

/**
 * Runs `main` for its exit status. On a Node that is too old, the whole command starts again on a newer one.
 * @param {Record<number, number>} firstMinors
 * @param {() => Promise<number>} main
 */
export async function onNode(firstMinors, main) {
  if (isRecentEnough(process.versions.node, firstMinors)) {
    process.exitCode = await main()
  } else {
    const { restartOnNode24 } = await import('./node-24.js')
    process.exitCode = await restartOnNode24()
  }
}
