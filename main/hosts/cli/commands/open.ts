import type { Command } from 'commander'
import { nearestIds } from '#shared/nearest.ts'
import type { Run } from '../session.ts'
import { ANY_PORT, serve } from './serve.ts'

function refuseCommand(program: Command, typed: string): never {
  const nearest = nearestIds(
    typed,
    program.commands.map((command) => command.name()),
  )
  return program.error(`error: unknown command '${typed}'. The nearest are: ${nearest.join(', ')}`)
}

/**
 * What `modelbay` does with no command. Define it last, or the other commands inherit its tolerance of extra arguments.
 */
export function openCommand(program: Command, run: Run): void {
  program
    .helpCommand(true)
    .allowExcessArguments()
    .action(() => {
      const [unknown] = program.args
      if (unknown !== undefined) refuseCommand(program, unknown)
      return run(async (session) => {
        const { runDesktop } = await import('../run-desktop.ts')
        const obstacle = await runDesktop(session.signal)
        if (obstacle === null) return
        session.output.remark(`${obstacle}, so Modelbay opens in a browser instead.`)
        await serve(session, ANY_PORT)
      })
    })
}
