// A process that, when it is sent a time, does whatever is due by then.
import { mock } from 'node:test'
import { createApp } from '#main/app.ts'
import { currentPlatform } from '#main/hosts/platform.ts'

const app = await createApp(currentPlatform())
mock.timers.enable({ apis: ['Date'] })

async function work(now: number): Promise<void> {
  mock.timers.setTime(now)
  await app.health.guard.judgeIfDue()
  await app.health.retests.runDue(new AbortController().signal)
  process.send?.('done')
}

process.on('message', (now: number) => void work(now))
process.send?.('ready')
