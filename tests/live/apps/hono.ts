// A user plans a project, and works off its tasks.
import { succeed } from "../requests.ts"
import type { Scenario } from "./app.ts"

export default {
  start: ["src/index.ts"],
  async play(caller) {
    const stranger = caller({})
    const login = { email: "ada@example.com", password: crypto.randomUUID() }
    await succeed(stranger, "GET", "/api/ping")
    await succeed(stranger, "POST", "/api/signup", login)
    await stranger("POST", "/api/login", { body: { ...login, password: "not the one" } })
    const { token } = await succeed(stranger, "POST", "/api/login", login)
    const user = caller({ authorization: `Bearer ${token}` })
    await succeed(user, "GET", "/api/me")

    const project = await succeed(user, "POST", "/api/projects", { name: "Garden", budget: 120.5 })
    const spare = await succeed(user, "POST", "/api/projects", { name: "Attic" })
    const tasks = `/api/projects/${project.id}/tasks`
    const { task } = await succeed(user, "POST", tasks, { title: "Dig", priority: "high", hours: 3, dueOn: "2030-04-01" })
    await succeed(user, "POST", tasks, { title: "Sow" })
    await succeed(user, "GET", "/api/projects?limit=5")
    await succeed(user, "GET", `/api/projects/${project.id}`)
    await succeed(user, "DELETE", `/api/projects/${spare.id}`)
    await user("GET", `/api/projects/${spare.id}`)

    for (const id of [task.id, 999_999, "first"]) {
      await user("POST", `/api/tasks/${id}/claim`)
      await user("PUT", `/api/tasks/${id}/done`, { body: { done: true } })
    }
    await user("PUT", `/api/tasks/${task.id}/done`, { body: { done: "yes" } })
    await succeed(user, "PUT", `/api/tasks/${task.id}/done`, { done: false })
    await succeed(user, "GET", "/api/tasks?priority=high&priority=normal&limit=10")
    await succeed(user, "GET", "/api/tasks?priority=low")
  },
} satisfies Scenario
