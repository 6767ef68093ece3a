import bash from 'highlight.js/lib/languages/bash'
import c from 'highlight.js/lib/languages/c'
import cpp from 'highlight.js/lib/languages/cpp'
import csharp from 'highlight.js/lib/languages/csharp'
import css from 'highlight.js/lib/languages/css'
import diff from 'highlight.js/lib/languages/diff'
import go from 'highlight.js/lib/languages/go'
import java from 'highlight.js/lib/languages/java'
import javascript from 'highlight.js/lib/languages/javascript'
import json from 'highlight.js/lib/languages/json'
import python from 'highlight.js/lib/languages/python'
import rust from 'highlight.js/lib/languages/rust'
import sql from 'highlight.js/lib/languages/sql'
import typescript from 'highlight.js/lib/languages/typescript'
import xml from 'highlight.js/lib/languages/xml'
import yaml from 'highlight.js/lib/languages/yaml'
import { createLowlight } from 'lowlight'
import type { ReactNode } from 'react'

const lowlight = createLowlight({
  bash,
  c,
  cpp,
  csharp,
  css,
  diff,
  go,
  java,
  javascript,
  json,
  python,
  rust,
  sql,
  typescript,
  xml,
  yaml,
})

type Token = ReturnType<typeof lowlight.highlight>['children'][number]

function draw(token: Token, index: number): ReactNode {
  if (token.type === 'text') return token.value
  if (token.type !== 'element') return null
  return (
    <span key={index} className={String(token.properties.className).replaceAll(',', ' ')}>
      {token.children.map(draw)}
    </span>
  )
}

/** A language that is not listed stays plain, since a guess costs a pass for each one that is. */
export default function ColouredCode({ language, source }: { language: string; source: string }): ReactNode {
  const tokens = lowlight.registered(language) ? lowlight.highlight(language, source).children.map(draw) : source
  return <div className="wrap-anywhere whitespace-pre-wrap">{tokens}</div>
}
