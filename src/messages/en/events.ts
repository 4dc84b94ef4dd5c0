export const events = {
  'events.unknown-event': 'event {seq} has the unknown type {type}',
  'events.old-descriptor': 'event {seq} describes the subagent in the form of DSH 0.1',
  'events.unknown-source': 'the message in event {seq} comes from an unknown kind of source',
  'events.extra-member': 'event {seq} ({type}) has the unknown member {member}',
  'events.bad-member': 'in event {seq} ({type}), {member} is missing or not valid',
  'events.message-before-step': 'the message in event {seq} comes before the first step',
  'events.no-system-message':
    "its first message, in event {seq}, is not the system's, and one more turn makes such a log unreadable",
  'events.out-of-order': 'event {seq} ({type}) does not fit the turn or step that is open there',
  'events.unpaired-tool-call': 'at event {seq} ({type}), a tool call lacks its request, its start or its result',
  'events.uncited-chunks': 'the reply in event {seq} does not match the chunks that were streamed for it',
  'events.bad-citation': 'event {seq} ({type}) refers to the wrong event or session',
  'events.bad-queue': 'event {seq} does not fit the queue of waiting prompts',
  'events.bad-fork-mark': 'its header and its events disagree on whether it is a fork, or where it was forked',
  'events.media-type': 'event {seq} gives an image another type or size than the image has',

  'events.refused': 'DSH {dsh} refuses {path}: {cause}.',
  'events.fix-beside': '--fix writes a mended copy beside it, with every message. The original stays.',
  'events.fix-in-place': '--fix mends it, with every message, and quarantines the original.',
  'events.fix-by-ignoring':
    'It has events of an unknown type: {types}. DSH may know them once the plugin that wrote them is installed, or DSH is updated. Or have DSH pass over them:',
  'events.fix-with-01': 'DSH 0.1 may still open it.',
  'events.overlap': '{path}: a second DSH closed a turn that the first went on with, so event numbers repeat.',
  'events.fix-overlap':
    '--fix drops the events that the second DSH made up, and quarantines the original. Every turn stays.',
  'events.hidden-subagents':
    'DSH 0.2 upgraded {path} while it could not read {count|# of its subagents, which stays|# of its subagents, which stay} hidden: {ids}.',
  'events.before-upgrade':
    'DSH 0.2 will refuse {count|# session|# sessions} of this DSH folder, such as {example}. Just before you upgrade, quit DSH and run: {command}',
  'events.mended-ahead':
    'DSH 0.1 goes on with the original logs. If you continue one of these sessions before you upgrade, run this again: {command}',
  'events.unless-known': '{cause}, unless a plugin here or a later DSH knows that type',
  'events.bad-header': 'its header {reason}',
  'events.restored-mended':
    '{count|# session was|# sessions were} mended so that DSH 0.2 opens {count|it|them}, such as {example}. No message was changed or left out, and the originals are kept.',
  'events.restored-refused':
    'Session {session} was restored, but DSH {dsh} will refuse it: {cause}. For the ways out, run: {command}',
  'events.ignore-needs-fix': ['--ignore-event goes with --fix.', 'Add --fix, and --dry-run to only see its effect.'],
  'events.ignore-unused': '--ignore-event {type} changed nothing: no log that it could mend has such an event.',
} as const
