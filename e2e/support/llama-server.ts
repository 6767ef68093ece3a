import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { findProgram } from '../../build/launcher/programs.js'
import { makeScratch } from './scratch.ts'
import { tinyModel } from './tiny-model.ts'

export const LLAMA_SERVER = process.env.LLAMA_SERVER ?? findProgram('llama-server')

export interface LlamaServer {
  origin: string
  key: string
  model: string
  close(): Promise<void>
}

/** llama.cpp's real server with the tiny model, on a free loopback port. */
export async function startLlamaServer(program: string): Promise<LlamaServer> {
  const [key, model] = ['llama-test-key', 'tiny']
  const scratch = await makeScratch()
  const file = join(scratch.home, 'tiny.gguf')
  await writeFile(file, tinyModel())
  const flags = '--host 127.0.0.1 --port 0 --offline -c 4096 -np 1 -t 1 --no-jinja --chat-template chatml'.split(' ')
  const child = spawn(program, ['-m', file, '--alias', model, '--api-key', key, ...flags], {
    stdio: ['ignore', 'ignore', 'pipe'],
  })
  const exited = once(child, 'close').finally(() => scratch.remove())

  const origin = await new Promise<string>((resolve, reject) => {
    let log = ''
    child.stderr.on('data', (chunk) => {
      log += chunk
      const address = /listening on (http:\/\/127\.0\.0\.1:\d+)\s/.exec(log)?.[1]
      if (address) resolve(address)
    })
    exited.then(() => reject(new Error(`llama-server ended before it listened:\n${log}`)), reject)
  })

  async function close(): Promise<void> {
    child.kill('SIGKILL')
    await exited
  }
  return { origin, key, model, close }
}
