import { checkExport, writeExport } from '#main/files/write-export.ts'
import type { Models } from '#main/models/models.ts'
import type { Platform } from '#main/platform.ts'
import type { SettingsService } from '#main/settings/settings.ts'
import type { ExportTarget } from '#shared/files.ts'
import { cardOf } from '#shared/report-card.ts'
import { ReportWording } from '#shared/report-wording.ts'
import type { Inspections } from './inspections.ts'
import { PAGE_START, reportPage } from './report-page.ts'

const PAGE = { start: PAGE_START }

interface Parts {
  inspections: Inspections
  models: Models
  settings: SettingsService
  platform: Platform
}

interface PageRequest extends ExportTarget {
  workspace: string
  ids: string[]
  language: string
}

/** Saves the models' report cards as one page. */
export async function savePage(parts: Parts, { workspace, ids, language, ...target }: PageRequest): Promise<void> {
  const reports = ids.map(async (id) => ({
    model: await parts.models.get(workspace, { id }),
    card: cardOf(await parts.inspections.list(workspace, { id })),
  }))
  const page = reportPage(await Promise.all(reports), new ReportWording(language, await parts.settings.get()))
  await writeExport(target, PAGE, page, parts.platform.home)
}

/** Refuses a path that `savePage` would refuse, before an inspection has been paid for. */
export async function checkPagePath({ platform }: Parts, target: ExportTarget): Promise<void> {
  await checkExport(target, PAGE, platform.home)
}
