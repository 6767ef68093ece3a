// The web build, because the Node build can look for cloud credentials and brings a library to do so.
import { GoogleGenAI } from '@google/genai/web'
import { PLACEHOLDER, type Sdk } from '../sending/sdk.ts'

const client = new GoogleGenAI({
  apiKey: PLACEHOLDER.apiKey,
  vertexai: false,
  httpOptions: { baseUrl: PLACEHOLDER.baseURL },
})

// The SDK drops the fields that it does not know, except those in `extraBody`, whose lists replace its own.
export const sdk: Sdk = (body, fetch) => {
  const request = { model: 'unused', contents: 'unused' }
  const httpOptions = { fetch, extraBody: body }
  return 'requests' in body
    ? client.models.embedContent({ ...request, config: { httpOptions } })
    : client.models.generateContent({ ...request, config: { httpOptions, automaticContinuation: false } })
}
