import { homedir } from 'node:os'
import { join } from 'node:path'
import { msg } from '../../messages/message.js'
import { removeFile, saveFile } from '../../system/write.js'
import { clockOf, control, type Definition, type NightlyJob, type Scheduler, succeeds } from './scheduler.js'

function unitPath(unit: string): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd/user', unit)
}

/** `%` starts a specifier everywhere, and `$` a variable everywhere but in the program's path. */
function quote(word: string, index: number): string {
  return `"${word.replace(/["\\]/g, '\\$&').replace(index === 0 ? /%/g : /[%$]/g, '$&$&')}"`
}

function define(job: NightlyJob): Definition[] {
  const service = `[Unit]
Description=Back up DSH sessions

[Service]
Type=oneshot
ExecStart=${job.command.map(quote).join(' ')}
`
  const timer = `[Unit]
Description=Back up DSH sessions every night

[Timer]
OnCalendar=*-*-* ${clockOf(job)}:00
Persistent=true

[Install]
WantedBy=timers.target
`
  return [
    { path: unitPath(`${job.name}.service`), text: service },
    { path: unitPath(`${job.name}.timer`), text: timer },
  ]
}

export function hasUserSystemd(): Promise<boolean> {
  return succeeds('systemctl', ['--user', 'show-environment'])
}

export const systemd: Scheduler = {
  advice: msg('schedule.systemd-advice'),
  define,
  async install(job) {
    for (const { path, text } of define(job)) await saveFile(path, Buffer.from(text))
    await control('systemctl', ['--user', 'daemon-reload'])
    await control('systemctl', ['--user', 'enable', '--now', `${job.name}.timer`])
  },
  isInstalled: (name) => succeeds('systemctl', ['--user', 'is-enabled', `${name}.timer`]),
  async remove(name) {
    await succeeds('systemctl', ['--user', 'disable', '--now', `${name}.timer`])
    for (const kind of ['service', 'timer']) removeFile(unitPath(`${name}.${kind}`))
    await succeeds('systemctl', ['--user', 'daemon-reload'])
  },
}
