/** @typedef {{ createApiReference(selector: string, options: object): void }} Renderer */

const { Scalar: renderer } = /** @type {{ Scalar: Renderer }} */ (/** @type {unknown} */ (window))

renderer.createApiReference("#reference", {
  content: JSON.parse(document.getElementById("document")?.textContent ?? "{}"),
  documentDownloadType: "none",
  // All of these need a network.
  withDefaultFonts: false,
  telemetry: false,
  agent: { disabled: true },
  mcp: { disabled: true },
  showDeveloperTools: "never",
  hideClientButton: true,
  hideTestRequestButton: true,
})
