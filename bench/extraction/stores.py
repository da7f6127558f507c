"""Generated stores, each of which grows in one way."""

from collections.abc import Callable
from pathlib import Path

Files = dict[str, str]

HTTP = 'import { defineMiddlewares, validateAndTransformBody, type MedusaRequest } from "@medusajs/framework/http"\n'
ZOD = 'import { z } from "@medusajs/framework/zod"\n'
MODULE = """import { MedusaService, Module, model } from "@medusajs/framework/utils"
const Note = model.define("note", { id: model.id().primaryKey(), text: model.text(), rank: model.number().nullable() })
export default Module("notes", { service: class extends MedusaService({ Note }) {} })
"""


def typed_route(imports: str, body: str) -> str:
    return f"{HTTP}{imports}\nexport const POST = (req: MedusaRequest<{body}>, res) => res.json(req.body)\n"


def validator(number: int) -> str:
    schema = f"z.object({{ text: z.string().min(1), field{number}: z.number().optional() }})"
    return f'{{ matcher: "/admin/notes-{number}", method: "POST", middlewares: [validateAndTransformBody({schema})] }}'


def middlewares(count: int) -> Files:
    entries = ",\n".join(map(validator, range(count)))
    return {
        "src/api/middlewares.ts": f"{HTTP}{ZOD}export default defineMiddlewares([{entries}])\n",
        "src/api/admin/notes-0/route.ts": typed_route("", "{ text: string }"),
    }


def routes(count: int) -> Files:
    """Half of the handlers query a model, and half have a validator and call its service."""
    route = f"""{HTTP}export const GET = async (req: MedusaRequest<{{ q?: string }}>, res) => {{
  const {{ data }} = await req.scope.resolve("query").graph({{ entity: "note", fields: ["id", "text"] }})
  if (!data.length) return res.status(404).json({{ message: "None" }})
  res.json({{ notes: data, count: data.length }})
}}
export const POST = async (req, res) => res.json({{ note: await req.scope.resolve("notes").createNotes(req.validatedBody) }})
"""
    files = {f"src/api/admin/notes-{number}/route.ts": route for number in range(count)}
    return middlewares(count) | files | {"src/modules/notes/index.ts": MODULE}


def workflows(count: int) -> Files:
    """Each route has a workflow of its own, whose step calls a service, and then queries core."""
    workflow = """import * as sdk from "@medusajs/framework/workflows-sdk"
const write = sdk.createStep("write", async (input: { text: string }, { container }) => {
  const notes = container.resolve("notes")
  const [earlier] = await notes.listNotes({ text: input.text })
  return new sdk.StepResponse(earlier ?? (await notes.createNotes(input)))
})
export default sdk.createWorkflow("write-note", (input: { text: string }) => new sdk.WorkflowResponse(write(input)))
"""
    route = """import workflow from "./workflow"
export const POST = async (req, res) => {
  if (!req.body.text) return res.status(400).json({ message: "No text" })
  const { result } = await workflow(req.scope).run({ input: { text: req.body.text } })
  const { data } = await req.scope.resolve("query").graph({ entity: "order", fields: ["*", "items.*"] })
  res.json({ note: result, order: data[0] })
}
"""
    texts = {"route": route, "workflow": workflow}
    files = {f"src/api/admin/notes-{n}/{name}.ts": text for n in range(count) for name, text in texts.items()}
    return files | {"src/modules/notes/index.ts": MODULE}


def usual() -> Files:
    """A hundred operations of both kinds."""
    moved = {name.replace("admin/notes", "store/notes"): text for name, text in workflows(50).items()}
    return routes(25) | moved


def fields(count: int) -> Files:
    members = "\n".join(f"field{number}: string" for number in range(count))
    return {"src/api/admin/wide/route.ts": typed_route(f"interface Wide {{ {members} }}", "Partial<Wide>")}


def union_members(count: int) -> Files:
    members = "\n".join(f'| {{ kind: "k{number}", size: number }}' for number in range(count))
    return {"src/api/admin/many/route.ts": typed_route(f"type Many = {members}", "Many")}


def reexports(count: int) -> Files:
    links = {f"src/chain/{number}.ts": f'export * from "./{number + 1}"\n' for number in range(count)}
    return links | {
        f"src/chain/{count}.ts": "export type End = { text: string }\n",
        "src/api/admin/far/route.ts": typed_route('import { End } from "../../../chain/0"', "End"),
    }


GROWING: list[Callable[[int], Files]] = [routes, workflows, fields, union_members, middlewares, reexports]


def write(root: Path, files: Files, modules: Path) -> Path:
    manifest = '{ "name": "generated", "dependencies": { "@medusajs/medusa": "*" } }'
    for name, text in (files | {"package.json": manifest}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    (root / "node_modules").symlink_to(modules)
    return root
