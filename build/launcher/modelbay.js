#!/usr/bin/env node
import module from 'node:module'
import { cacheFolder } from './cache-folder.js'
import { onNode } from './node.js'

await onNode('22.12', async () => {
  module.enableCompileCache(cacheFolder('compiled'))
  /** @type {unknown} */
  const built = await import(new URL('../../out/main/cli.js', import.meta.url).href)
  const { runCli } = /** @type {{ runCli(this: void, argv: string[]): Promise<number> }} */ (built)
  return runCli(process.argv.slice(2))
})
