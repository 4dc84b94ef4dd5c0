export const frames = {
  'frames.zeros': 'there are zero bytes where a frame should start',
  'frames.skippable': 'there is a skippable frame, which DSH does not read',
  'frames.no-magic': 'there is no zstd magic number where a frame should start',
  'frames.reserved-bit': 'a reserved bit is set in the frame header',
  'frames.reserved-block': 'a block has the reserved type',
  'frames.large-block': 'a block is larger than 128 KiB',
  'frames.hides-frames': 'a frame has a wrong length, which hides the frames after it',
  'frames.undecodable': 'the frame cannot be decompressed ({reason})',
  'frames.large-window': 'its window is over the limit of {limit} MiB',
  'frames.wrong-checksum': 'the data does not match its checksum',
  'frames.incomplete': 'the frame is not complete',
} as const
