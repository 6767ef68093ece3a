// The demo's language follows the prompt, as a model's would, and not the window's setting.
const CODE = '```sh\nmodelbay ask "Hello"\n```'

export const ENGLISH = {
  thought: 'I am only a script. A real model would work out its answer here, apart from what it finally says.',
  greeting:
    'Hello! I am a scripted demo inside Modelbay, so my answers are written in advance. ' +
    'Your message still took the same path as a real call. Add your own endpoint to talk to a real model.',
  tour: `## Things to try

| Send | What I do |
| --- | --- |
| A PNG image | Name the colour of its first pixel |
| A tool | Call it, then quote its result |
| A JSON Schema | Fill it with example values |

1. **Stop** a reply while it arrives.
2. Switch to another model *in mid-conversation*.
3. Ask from a terminal with \`modelbay\`:

${CODE}

> Nothing that you send to the demo leaves this computer.`,
  title: 'A tour of the demo',
  result: 'The tool answered:',
  failure: 'The tool failed:',
  unreadable: 'Your image arrived, but I can only read the colour of a PNG.',
  unreadableFile: 'Your file arrived, but I can only read the first words of a very simple PDF.',
  pdf: (read: string): string => `The PDF begins: ${read}`,
  colour: (name: Colour): string => `The image is ${name}.`,
}

const COLOURS = {
  red: '红',
  orange: '橙',
  yellow: '黄',
  green: '绿',
  cyan: '青',
  blue: '蓝',
  purple: '紫',
  black: '黑',
  grey: '灰',
  white: '白',
}
export type Colour = keyof typeof COLOURS

export const CHINESE: typeof ENGLISH = {
  thought: '我只是一段脚本。真正的模型会在这里思考，思考过程与最终回答分开显示。',
  greeting:
    '你好！我是 Modelbay 内置的脚本演示，回答都是预先写好的。不过，你的消息走的是与真实调用相同的路径。添加你自己的端点，就能与真正的模型对话。',
  tour: `## 可以试试

| 发送 | 我会 |
| --- | --- |
| PNG 图片 | 说出第一个像素的颜色 |
| 工具 | 调用它，再引用它的结果 |
| JSON Schema | 用示例值填好它 |

1. 在回答途中**停止**。
2. 在*对话中途*换一个模型。
3. 在终端里用 \`modelbay\` 提问：

${CODE}

> 发给演示的内容不会离开这台电脑。`,
  title: '演示导览',
  result: '工具返回：',
  failure: '工具出错：',
  unreadable: '图片已收到，但我只能读出 PNG 的颜色。',
  unreadableFile: '文件已收到，但我只能读出最简单的 PDF 的开头几个词。',
  pdf: (read) => `这份 PDF 的开头是：${read}`,
  colour: (name) => `这张图片是${COLOURS[name]}色的。`,
}
