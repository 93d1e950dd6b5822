// Asks the server for a file, and saves or copies the bytes that come back.
export function render({model, el}) {
  el.innerHTML = `<button type="button"></button><p role="alert" hidden></p>`
  const [button, problem] = el.children
  let busy = false, chunks = []
  const label = (text) => button.textContent = text ?? model.text

  async function take({chunk, name, error}) {
    if (chunk) return chunks.push(new Blob([chunk]))
    const file = new Blob(chunks.splice(0))
    busy = false
    label()
    problem.hidden = !error
    problem.textContent = error ?? ""
    if (error) return
    if (model.copies) {
      await navigator.clipboard.writeText(await file.text())
      label("Copied")
      setTimeout(() => busy || label(), 2000)
      return
    }
    const link = Object.assign(document.createElement("a"), {download: name})
    link.href = URL.createObjectURL(file)
    link.click()
    setTimeout(() => URL.revokeObjectURL(link.href), 60000)
  }

  button.className = model.variant
  button.onclick = () => {
    if (busy) return
    busy = true
    button.style.minWidth = `${button.offsetWidth}px`
    label(model.text.length > 8 ? "Preparing…" : "…")
    model.send_msg({})
  }
  // A dialog that is opened again draws its buttons anew, and the old ones go on listening.
  model.on("msg:custom", (message) => busy && take(message).catch(
    () => take({error: "The browser did not allow that. Select the text and copy it."})
  ))
  model.on("text", () => label())
  label()
}
