export const fromNodeHeaders = (headers: unknown) => headers
