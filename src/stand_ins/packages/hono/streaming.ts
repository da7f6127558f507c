import { type Callback, type Context, some } from "oas-extract"

const streamOf = (type?: string) => (c: Context, write: Callback) => {
  try {
    write(some())
  } catch {
    // The status has gone out by then.
  }
  if (type) c.header("content-type", type)
  return c.body(some())
}

export const stream = streamOf()
export const streamText = streamOf("text/plain")
export const streamSSE = streamOf("text/event-stream")
