export const dsh = {} as const
