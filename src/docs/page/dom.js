// Builds elements. A string always becomes text; only `prose` sets markup, which the binary rendered.

import { embedded } from "./data.js"

/** @typedef {Node | string | false | null | undefined | Children} Child */
/** @typedef {Child[]} Children */

/** @type {Map<string, string>} */
const renderedProse = new Map(embedded("prose"))

/** @type {(child: Child) => (Node | string)[]} */
const nodesOf = (child) => (Array.isArray(child) ? child.flatMap(nodesOf) : child ? [child] : [])

/** @type {(tagAndClasses: string, ...children: Children) => HTMLElement} */
export function el(tagAndClasses, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".")
  const element = document.createElement(tag)
  element.classList.add(...classes)
  element.append(...nodesOf(children))
  return element
}

/** @type {(element: HTMLElement, attributes: Record<string, string>) => HTMLElement} */
export function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value)
  return element
}

/** @type {(anchor: string, ...children: Children) => HTMLElement} */
export const link = (anchor, ...children) => withAttributes(el("a", children), { href: `#${encodeURI(anchor)}` })

/** @type {(docs: { url?: string, description?: string } | undefined) => Child} */
export function externalLink(docs) {
  const href = docs?.url ?? ""
  return (
    /^https?:\/\//i.test(href) &&
    el("p", withAttributes(el("a", docs?.description ?? href), { href, rel: "noreferrer" }))
  )
}

/** @type {(markdown: unknown) => Child} */
export function prose(markdown) {
  if (typeof markdown !== "string" || !markdown) return null
  const element = el("div.prose", el("p", markdown))
  const html = renderedProse.get(markdown)
  if (html) element.innerHTML = html
  return element
}

/** @type {(method: string) => HTMLElement} */
export const methodLabel = (method) => el(`span.method.${method}`, method.toUpperCase())

/** @type {(title: Child, ...children: Children) => Child} */
export const section = (title, ...children) => nodesOf(children).length > 0 && el("section", el("h2", title), children)

/**
 * Its content is built when it first opens, so a schema may hold itself.
 * @type {(label: Child, content: () => Child, open?: boolean) => HTMLDetailsElement}
 */
export function disclosure(label, content, open = false) {
  const details = document.createElement("details")
  const fill = () => details.append(el("div.content", content()))
  details.append(el("summary", label))
  details.open = open
  if (open) fill()
  else details.addEventListener("toggle", fill, { once: true })
  return details
}

/** @type {(label: string, onClick: () => void) => HTMLElement} */
export function button(label, onClick) {
  const element = el("button", label)
  element.addEventListener("click", onClick)
  return element
}

/** @type {(choices: { label: string, content: () => Child }[]) => HTMLElement} */
export function tabs(choices) {
  const panel = el("div.panel")
  /** @param {number} chosen */
  const show = (chosen) => {
    buttons.forEach((it, at) => it.setAttribute("aria-pressed", String(at === chosen)))
    panel.replaceChildren(...nodesOf(choices[chosen]?.content()))
  }
  const buttons = choices.map(({ label }, at) => button(label, () => show(at)))
  show(0)
  return el("div.tabs", el("div.choices", buttons), panel)
}

/** @param {string} text */
export function codeBlock(text) {
  const parts = text.split(/("(?:[^"\\\n]|\\.)*"(?!:)|"(?:[^"\\\n]|\\.)*":)/)
  const code = el(
    "pre",
    parts.map((part, at) => (at % 2 ? el(part.endsWith(":") ? "span.key" : "span.string", part) : part)),
  )
  const copy = button("Copy", async () => {
    getSelection()?.selectAllChildren(code)
    await navigator.clipboard?.writeText(text)
    copy.textContent = navigator.clipboard ? "Copied" : "Selected"
  })
  return el("div.code", copy, code)
}
