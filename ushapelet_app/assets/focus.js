// Material UI returns the focus to document.activeElement, which cannot see into a shadow tree.
const PATIENCE_MS = 2000

export function render() {
  let opener = null
  let timer = null

  document.addEventListener("keydown", (event) => {
    const path = event.composedPath()
    clearInterval(timer)
    if (!path.some((node) => node.classList?.contains("MuiModal-root"))) {
      opener = path[0]
      return
    }
    // The dialog fades out before it lets go of the focus.
    const end = performance.now() + PATIENCE_MS
    timer = setInterval(() => {
      if (document.activeElement == document.body) opener?.focus()
      if (performance.now() > end) clearInterval(timer)
    }, 50)
  }, true)
  document.addEventListener("pointerdown", () => { opener = null }, true)
}
