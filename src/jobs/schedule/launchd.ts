import { homedir, userInfo } from 'node:os'
import { join } from 'node:path'
import { msg } from '../../messages/message.js'
import { removeFile, saveFile } from '../../system/write.js'
import { control, type Definition, escapeXml, type NightlyJob, type Scheduler, succeeds } from './scheduler.js'

function plistPath(name: string): string {
  return join(homedir(), 'Library/LaunchAgents', `${name}.plist`)
}

function domain(): string {
  return `gui/${userInfo().uid}`
}

function plistOf({ name, hour, minute, command }: NightlyJob): Definition {
  const text = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>
  <string>${name}</string>
  <key>ProgramArguments</key>
  <array>
${command.map((word) => `    <string>${escapeXml(word)}</string>`).join('\n')}
  </array>
  <key>StartCalendarInterval</key>
  <dict>
    <key>Hour</key>
    <integer>${hour}</integer>
    <key>Minute</key>
    <integer>${minute}</integer>
  </dict>
</dict>
</plist>
`
  return { path: plistPath(name), text }
}

export const launchd: Scheduler = {
  advice: msg('schedule.launchd-advice'),
  define: (job) => [plistOf(job)],
  async install(job) {
    const { path, text } = plistOf(job)
    await succeeds('launchctl', ['bootout', `${domain()}/${job.name}`])
    await saveFile(path, Buffer.from(text))
    await control('launchctl', ['bootstrap', domain(), path])
  },
  isInstalled: (name) => succeeds('launchctl', ['print', `${domain()}/${name}`]),
  async remove(name) {
    await succeeds('launchctl', ['bootout', `${domain()}/${name}`])
    removeFile(plistPath(name))
  },
}
