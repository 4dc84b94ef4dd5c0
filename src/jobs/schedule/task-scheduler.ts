import { join } from 'node:path'
import { msg } from '../../messages/message.js'
import { stateFolder } from '../../system/state-folder.js'
import { escapeUnit } from '../../system/words.js'
import { removeFile, saveFile } from '../../system/write.js'
import { clockOf, control, escapeXml, type NightlyJob, type Scheduler, succeeds } from './scheduler.js'

/** As CommandLineToArgvW reads it: backslashes are special only before a quote. */
function quote(word: string): string {
  return `"${word.replace(/(\\*)("|$)/g, (_, slashes: string, end: string) => slashes + slashes + (end && '\\"'))}"`
}

/** Gives Node a console with no window, which nobody can close in the middle of a backup. */
const HEADLESS_CONSOLE = '%SystemRoot%\\System32\\conhost.exe'

/**
 * Task Scheduler expands %NAME% and has no escape for it, and the conhost of early Windows 10 drops the quotes of what
 * it passes on. Arguments that either would change travel as JavaScript that holds none of these characters.
 */
function nodeArguments(words: string[]): string[] {
  if (!words.some((word) => /[%\s"]/.test(word))) return words
  const literals = words.map((word) => `'${word.replaceAll('\\', '\\\\').replace(/[%\s"']/g, escapeUnit)}'`)
  return ['-e', `process.argv.push(${literals.join()});import(require('node:url').pathToFileURL(process.argv[1]))`]
}

function argumentsOf(command: string[]): string {
  const words = [...command.slice(0, 1), ...nodeArguments(command.slice(1))]
  return ['--headless', ...words.map(quote)].join(' ')
}

function xmlOf(job: NightlyJob): string {
  return `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo>
    <Description>Back up DSH sessions</Description>
  </RegistrationInfo>
  <Triggers>
    <CalendarTrigger>
      <StartBoundary>2020-01-01T${clockOf(job)}:00</StartBoundary>
      <ScheduleByDay>
        <DaysInterval>1</DaysInterval>
      </ScheduleByDay>
    </CalendarTrigger>
  </Triggers>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
  </Settings>
  <Actions>
    <Exec>
      <Command>${HEADLESS_CONSOLE}</Command>
      <Arguments>${escapeXml(argumentsOf(job.command))}</Arguments>
    </Exec>
  </Actions>
</Task>
`
}

/** schtasks prints in the system's code page. That is GBK on Chinese Windows, and English reads the same in it. */
function schtasks(args: string[]): Promise<string> {
  return control('schtasks.exe', args, { encoding: 'gbk' })
}

function exists(name: string): Promise<boolean> {
  return succeeds('schtasks.exe', ['/Query', '/TN', name])
}

export const taskScheduler: Scheduler = {
  advice: msg('schedule.windows-advice'),
  define: (job) => [{ path: `${job.name}.xml`, text: xmlOf(job) }],
  async install(job) {
    const path = join(stateFolder(), `${job.name}.xml`)
    await saveFile(path, Buffer.from(`\ufeff${xmlOf(job)}`, 'utf16le'))
    try {
      await schtasks(['/Create', '/F', '/TN', job.name, '/XML', path])
    } finally {
      removeFile(path)
    }
  },
  isInstalled: exists,
  async remove(name) {
    if (await exists(name)) await schtasks(['/Delete', '/F', '/TN', name])
  },
}
