import { Globe } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { SearchBlock } from '#shared/neutral.ts'
import { Link } from './markdown.tsx'

/** A web search that the model's vendor ran, with the pages that it found. */
export function SearchView({ search: { queries, sources, failed } }: { search: SearchBlock }): ReactNode {
  const { t } = useTranslation()
  const query = queries.join('; ')
  return (
    <div className="my-2 flex gap-2 text-sm wrap-anywhere text-muted">
      <Globe aria-hidden className="mt-0.5 size-4 shrink-0" />
      <div className="min-w-0">
        <p>{t(failed ? 'search.failed' : query ? 'search.searchedFor' : 'search.searched', { query })}</p>
        <ul className="flex flex-wrap gap-x-3 text-xs *:max-w-64 *:truncate [&_a]:underline">
          {sources.map(({ url, title }, index) => (
            <li key={index}>
              <Link href={url}>{title}</Link>
            </li>
          ))}
        </ul>
      </div>
    </div>
  )
}
