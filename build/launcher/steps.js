import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { run } from './programs.js'

/** A step that has failed, and has already said why. */
export class StepFailed extends Error {}

/**
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnOptions} [options]
 */
export async function step(program, args, options) {
  const status = await run(program, args, options)
  if (status !== 0) throw new StepFailed(`${[program, ...args].join(' ')} ended with status ${status}.`)
}

/**
 * @param {string} path
 * @returns {unknown}
 */
export function readJson(path) {
  return JSON.parse(readFileSync(path, 'utf8'))
}

/**
 * The script behind a package's command. Running it with this Node needs no shell on any platform.
 * @param {string} name
 * @param {string} [command]
 */
export function scriptOf(name, command = name) {
  const folder = join('node_modules', name)
  const { bin } = /** @type {{ bin: Record<string, string> }} */ (readJson(join(folder, 'package.json')))
  return join(folder, String(bin[command]))
}

/**
 * The native modules come prebuilt; their install scripts would only ask for a compiler.
 * @param {string[]} args
 */
export function runNpm(args) {
  const npm = process.env.npm_execpath
  if (!npm) throw new StepFailed('Run this through npm, as in `npm start`.')
  return prepareWithNode([npm, ...args, '--ignore-scripts', '--no-audit', '--no-fund'])
}

/**
 * Standard output goes to standard error, since `npm pack` and `npm start -- --json` have their own use for it.
 * @param {string[]} args
 */
export function prepareWithNode(args) {
  return step(process.execPath, args, { stdio: ['ignore', 2, 2] })
}
