import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { findProgram } from '../../build/launcher/programs.js'
import { makeScratch } from './scratch.ts'
import { tinyModel } from './tiny-model.ts'

export const OLLAMA = process.env.OLLAMA ?? findProgram('ollama')
export const OLLAMA_WINDOW = 2048

export interface Ollama {
  origin: string
  model: string
  close(): Promise<void>
}

async function freePort(): Promise<number> {
  await using server = createServer()
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return (server.address() as AddressInfo).port
}

/** The real Ollama with the tiny model, on a free loopback port and in a scratch home. */
export async function startOllama(program: string): Promise<Ollama> {
  const model = 'tiny'
  const scratch = await makeScratch()
  const { home } = scratch
  await writeFile(join(home, 'tiny.gguf'), tinyModel())
  await writeFile(join(home, 'Modelfile'), 'FROM ./tiny.gguf\nPARAMETER num_thread 1\n')
  const origin = `http://127.0.0.1:${await freePort()}`
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    USERPROFILE: home,
    OLLAMA_HOST: origin,
    OLLAMA_NO_CLOUD: '1',
    OLLAMA_CONTEXT_LENGTH: String(OLLAMA_WINDOW),
  }
  const child = spawn(program, ['serve'], { env, stdio: ['ignore', 'ignore', 'pipe'] })
  const exited = once(child, 'close').finally(() => scratch.remove())
  async function close(): Promise<void> {
    child.kill()
    await exited
  }

  try {
    await new Promise<void>((resolve, reject) => {
      let log = ''
      child.stderr.on('data', (chunk) => {
        log += chunk
        if (log.includes('Listening on')) resolve()
      })
      exited.then(() => reject(new Error(`Ollama ended before it listened:\n${log}`)), reject)
    })
    await promisify(execFile)(program, ['create', model], { env, cwd: home })
  } catch (error) {
    await close()
    throw error
  }
  return { origin, model, close }
}
