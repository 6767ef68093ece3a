/**
 * Runs `main` for its exit status. On a Node older than `minimum`, the whole command starts again on a newer one.
 * @param {string} minimum
 * @param {() => Promise<number>} main
 */
export async function onNode(minimum, main) {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number)
  const [leastMajor = 0, leastMinor = 0] = minimum.split('.').map(Number)
  if (major > leastMajor || (major === leastMajor && minor >= leastMinor)) {
    process.exitCode = await main()
  } else {
    const { restartOnNode24 } = await import('./node-24.js')
    process.exitCode = await restartOnNode24(minimum)
  }
}
