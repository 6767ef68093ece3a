// The web build, because the Node build can look for cloud credentials and brings a library to do so.
import { GoogleGenAI } from '@google/genai/web'
import { PLACEHOLDER, type Sdk } from '../sending/sdk.ts'

const client = new GoogleGenAI({
  apiKey: PLACEHOLDER.apiKey,
  vertexai: false,
  httpOptions: { baseUrl: PLACEHOLDER.baseURL },
})

// The SDK drops the fields that it does not know, except those in `extraBody`, whose `contents` replace its own.
export const sdk: Sdk = (body, fetch) =>
  client.models.generateContent({
    model: 'unused',
    contents: 'unused',
    config: { automaticContinuation: false, httpOptions: { fetch, extraBody: body } },
  })
