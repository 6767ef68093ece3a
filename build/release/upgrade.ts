import { startContractServer } from '#e2e/support/contract-server/index.ts'
import { makeScratch } from '#e2e/support/scratch.ts'
import { demand } from './gate.ts'
import { type Command, Modelbay } from './modelbay.ts'

export type Install = () => Promise<Command>

/** A model that the previous release verified must answer in this one, with its stored key and no new test. */
export async function checkUpgrade(version: string, current: Install, previous?: Install): Promise<void> {
  await using scratch = await makeScratch()
  await using server = await startContractServer()
  if (previous) await new Modelbay(await previous(), scratch).setUpAt(server)
  const modelbay = new Modelbay(await current(), scratch)
  const installed = (await modelbay.run(['--version'])).trim()
  demand(installed === version, `The installed version is ${installed}, not ${version}.`)
  if (!previous) await modelbay.setUpAt(server)
  await modelbay.checkAnswers()
}
