#!/usr/bin/env node
import module from 'node:module'
import { cacheFolder } from './cache-folder.js'
import { NODE_FOR_THE_APP, onNode } from './node.js'

await onNode(NODE_FOR_THE_APP, async () => {
  module.enableCompileCache(cacheFolder('compiled'))
  /** @type {unknown} */
  const built = await import(new URL('../../out/main/cli.js', import.meta.url).href)
  const { runCli } = /** @type {{ runCli(this: void, argv: string[]): Promise<number> }} */ (built)
  return runCli(process.argv.slice(2))
})
