import { join } from 'node:path'
import { removeFile, saveFile } from '../../system/write.js'
import { stateFolder } from './records.js'
import { clockOf, control, escapeXml, type NightlyJob, type Scheduler, succeeds } from './scheduler.js'

/** As CommandLineToArgvW reads it: backslashes are special only before a quote. */
function quote(word: string): string {
  return `"${word.replace(/(\\*)("|$)/g, (_, slashes: string, end: string) => slashes + slashes + (end && '\\"'))}"`
}

/** Task Scheduler expands %NAME% and has no escape for it, so such arguments travel inside a JavaScript string. */
function argumentsOf([, ...words]: string[]): string[] {
  if (!words.some((word) => word.includes('%'))) return words
  const list = JSON.stringify(words).replaceAll('%', '\\u0025')
  return ['-e', `process.argv.push(...${list}); import(require('node:url').pathToFileURL(process.argv[1]))`]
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
      <Command>${escapeXml(quote(job.command[0]!))}</Command>
      <Arguments>${escapeXml(argumentsOf(job.command).map(quote).join(' '))}</Arguments>
    </Exec>
  </Actions>
</Task>
`
}

function exists(name: string): Promise<boolean> {
  return succeeds('schtasks.exe', ['/Query', '/TN', name])
}

export const taskScheduler: Scheduler = {
  advice: 'The task runs while you are signed in, and a missed night is made up soon after you sign in.',
  define: (job) => [{ path: `${job.name}.xml`, text: xmlOf(job) }],
  async install(job) {
    const path = join(stateFolder(), `${job.name}.xml`)
    await saveFile(path, Buffer.from(`\ufeff${xmlOf(job)}`, 'utf16le'))
    try {
      await control('schtasks.exe', ['/Create', '/F', '/TN', job.name, '/XML', path])
    } finally {
      removeFile(path)
    }
  },
  isInstalled: exists,
  async remove(name) {
    if (await exists(name)) await control('schtasks.exe', ['/Delete', '/F', '/TN', name])
  },
}
