import { render } from '../../messages/render.js'
import { msg } from '../../messages/message.js'
import { messageOf } from '../../system/errors.js'
import { control, type NightlyJob, type Scheduler } from './scheduler.js'

/** cron reads `%` as a line break, and its variants disagree about `\\`, so the shell is left to make a backslash. */
function quote(word: string): string {
  const outside: Record<string, string> = { "'": `"'"`, '\\': `"$(printf '\\134')"`, '%': '\\%' }
  return `'${word.replace(/['\\%]/g, (special) => `'${outside[special]}'`)}'`
}

function lineOf({ name, hour, minute, command }: NightlyJob): string {
  return `${minute} ${hour} * * * ${command.map(quote).join(' ')} >/dev/null # ${name}\n`
}

async function readTable(): Promise<string[]> {
  try {
    // Only its words tell that there is no table yet, so they must not be translated.
    const table = await control('crontab', ['-l'], { env: { LC_ALL: 'C' } })
    return table.split(/(?<=\n)/).map((line) => line.replace(/(?<=[^\n])$/, '\n'))
  } catch (error) {
    // Any other failure must not be taken for an empty table, which we would then write back.
    if (/no crontab|No such file/i.test(render(messageOf(error)))) return []
    throw error
  }
}

async function replaceLine(name: string, line: string): Promise<void> {
  const others = (await readTable()).filter((each) => !each.endsWith(` # ${name}\n`))
  await control('crontab', ['-'], { input: others.join('') + line })
}

export const cron: Scheduler = {
  advice: msg('schedule.cron-advice'),
  define: (job) => [{ path: 'crontab', text: lineOf(job) }],
  install: (job) => replaceLine(job.name, lineOf(job)),
  isInstalled: async (name) =>
    (await readTable()).some((line) => line.endsWith(` # ${name}\n`) && !line.startsWith('#')),
  remove: (name) => replaceLine(name, ''),
}
