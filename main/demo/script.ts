import type { AssistantBlock, ModelRequest } from '#shared/neutral.ts'

// The language follows the prompt, as a model's would, and not the window's setting.
const ENGLISH =
  'Hello! I am a scripted demo inside Modelbay, so I always say the same thing. ' +
  'Your message still took the same path as a real call. Add your own endpoint to talk to a real model.'
const CHINESE =
  '你好！我是 Modelbay 内置的脚本演示，回答总是固定的。不过，你的消息走的是与真实调用相同的路径。添加你自己的端点，就能与真正的模型对话。'

/** What the demo says, whichever protocol asked. */
export function answer(request: ModelRequest): AssistantBlock[] {
  const turn = request.messages.findLast(({ role }) => role === 'user')
  const prompt = turn?.content.map((block) => (block.type === 'text' ? block.text : '')).join('') ?? ''
  return [{ type: 'text', text: wordsFor(prompt, request) }]
}

function wordsFor(prompt: string, { json, system = '' }: ModelRequest): string {
  if (json || /\bjson\b/i.test(`${system} ${prompt}`)) return '{"ok": true}'
  if (/^reply with one word/i.test(prompt)) return 'ready'
  return /\p{Script=Han}/u.test(prompt) ? CHINESE : ENGLISH
}
