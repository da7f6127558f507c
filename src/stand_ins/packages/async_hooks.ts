import { type Callback, unread } from "oas-extract"

export class AsyncLocalStorage {
  run(store: unknown, work: Callback, ...args: unknown[]) {
    // Whoever gets the store may change it.
    unread(store)
    return work(...args)
  }
}
