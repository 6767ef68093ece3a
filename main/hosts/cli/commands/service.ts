import type { Command } from 'commander'
import type { Run } from '../session.ts'

const CHANGES = [
  { command: 'enable', method: 'enable', description: 'put a tested model in service', outcome: 'is in service' },
  { command: 'disable', method: 'disable', description: 'take a model out of service', outcome: 'is out of service' },
  { command: 'default', method: 'makeDefault', description: 'make a model the default', outcome: 'is the default' },
  { command: 'remove', method: 'remove', description: 'delete a model and its keys', outcome: 'is deleted' },
] as const

export function serviceCommands(program: Command, run: Run): void {
  for (const { command, method, description, outcome } of CHANGES) {
    program
      .command(`${command} <name>`)
      .description(description)
      .action((name: string) =>
        run(async ({ app, workspace, output }) => {
          const model = await app.models[method](workspace, { name })
          output.result(model, () => `${model.name} ${outcome}.`)
        }),
      )
  }
}
