import { OpenAI } from 'openai/client'
import { CLIENT_OPTIONS, type Sdk, withoutEnvironment } from './sdk.ts'

const client = withoutEnvironment(() => new OpenAI(CLIENT_OPTIONS))

export function openaiSdk(path: string): Sdk {
  return (body, fetch) => client.post(path, { body, fetchOptions: { fetch } as object }).asResponse()
}
