import attachments from './attachments.json' with { type: 'json' }
import budgets from './budgets.json' with { type: 'json' }
import calls from './calls.json' with { type: 'json' }
import capture from './capture.json' with { type: 'json' }
import connections from './connections.json' with { type: 'json' }
import facts from './facts.json' with { type: 'json' }
import files from './files.json' with { type: 'json' }
import finder from './finder.json' with { type: 'json' }
import gateway from './gateway.json' with { type: 'json' }
import media from './media.json' with { type: 'json' }
import inspection from './inspection.json' with { type: 'json' }
import mends from './mends.json' with { type: 'json' }
import models from './models.json' with { type: 'json' }
import playground from './playground.json' with { type: 'json' }
import search from './search.json' with { type: 'json' }
import secrets from './secrets.json' with { type: 'json' }
import settings from './settings.json' with { type: 'json' }
import suiteFiles from './suite-files.json' with { type: 'json' }
import store from './store.json' with { type: 'json' }
import suites from './suites.json' with { type: 'json' }
import tools from './tools.json' with { type: 'json' }

export const reasons = {
  ...attachments,
  ...budgets,
  ...calls,
  ...capture,
  ...connections,
  ...facts,
  ...files,
  ...finder,
  ...gateway,
  ...media,
  ...inspection,
  ...mends,
  ...models,
  ...playground,
  ...search,
  ...secrets,
  ...settings,
  ...suiteFiles,
  ...store,
  ...suites,
  ...tools,
}
