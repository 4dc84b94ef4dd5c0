// What the plugin's page in DSH asks for. DSH lets only its own signed-in page reach the route.
import * as z from 'zod/mini'
import { msg, type Text } from '../messages/message.js'
import { render } from '../messages/render.js'
import { parseJson } from '../system/json.js'
import { languageNamed } from '../system/user-language.js'
import { type Parts, placeIn, state, sync } from './commands.js'

const questionSchema = z.object({
  language: z.string(),
  action: z.enum(['state', 'sync', 'on', 'off']),
  repository: z.optional(z.string()),
})
export type Question = z.infer<typeof questionSchema>

/** The page has no texts of its own. */
export interface Panel {
  lines: string[]
  isError: boolean
  /** Set while the backup is on and failing. */
  alarm: string | null
  repository: string
  isOff: boolean
  labels: Record<'repository' | 'sync' | 'on' | 'dismiss', string>
}

export async function answerPanel(parts: Parts, request: Request): Promise<Response> {
  const { value: question } = parseJson(questionSchema, Buffer.from(await request.arrayBuffer()))
  if (!question) return new Response(null, { status: 400 })
  const { action, repository = '' } = question
  const { keeper } = parts
  if (action === 'on' || action === 'off') await keeper.setOff(action === 'off')
  const { lines, isError = false } = action === 'sync' ? await sync(parts, placeIn(repository)) : state(parts)

  const say = (text: Text): string => render(text, languageNamed(question.language))
  const { failure, isOff = false, problems } = keeper.state
  const ofSessions = problems.filter(({ session }) => session !== undefined).map(({ message }) => message)
  return Response.json({
    lines: [...lines, ...ofSessions].map(say),
    isError,
    alarm: failure && !isOff ? say(msg('plugin.alarm', { reason: failure.message })) : null,
    repository: keeper.repository ?? '',
    isOff,
    labels: {
      repository: say(msg('plugin.label-repository')),
      sync: say(msg('plugin.label-sync')),
      on: say(msg('plugin.label-on')),
      dismiss: say(msg('plugin.label-dismiss')),
    },
  } satisfies Panel)
}
