import { maybe, some, sqlRow, unread } from "oas-extract"

export default class Database extends unread {
  prepare(statement: string) {
    const row = () => sqlRow(statement)
    const all = () => Array.from({ length: some<number>() }, row)
    return {
      ...unread,
      all,
      iterate: all,
      get: () => (maybe() ? row() : undefined),
      run() {
        row()
        return { changes: some<number>(), lastInsertRowid: some<number>() }
      },
    }
  }
}
