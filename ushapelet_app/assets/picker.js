// Sends files as a list of names and sizes, and then their bytes end to end, a chunk on request.
const CHUNK = 4 << 20

async function walk(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise(entry.file.bind(entry))]]
  const reader = entry.createReader(), found = []
  for (let some; (some = await new Promise(reader.readEntries.bind(reader))).length; ) {
    for (const child of some) if (!child.name.startsWith(".")) found.push(...await walk(child))
  }
  return found
}

export function render({model, el}) {
  el.innerHTML = `<button type="button"></button><input type="file" hidden><div class="veil"></div>`
  const [button, input, veil] = el.children
  const label = (text) => button.textContent = text ?? model.text
  const cover = (text) => { veil.textContent = text ?? ""; veil.style.display = text ? "grid" : "" }
  const show = model.kind == "drop" ? cover : label
  let bytes, sent, busy, lift

  function send(files) {
    if (busy) return
    busy = true
    files = files.filter(([name]) => !name.includes("/."))
    files.sort(([a], [b]) => a.localeCompare(b, "en", {numeric: true}))
    bytes = new Blob(files.map(([, file]) => file))
    sent = 0
    show("Sending…")
    model.send_msg({files: files.map(([name, file]) => [name, file.size])})
  }
  const fail = () => model.send_msg({unreadable: true})

  // A picker may be drawn anew, and the old one goes on listening.
  model.on("msg:custom", ({more}) => {
    if (!busy) return
    busy = more
    show(more ? `Sending ${Math.floor(100 * sent / (bytes.size || 1))}%` : null)
    if (!more) return
    bytes.slice(sent, sent += CHUNK).arrayBuffer().then((chunk) => model.send_msg({chunk}), fail)
  })

  label()
  button.hidden = model.kind == "drop"
  button.className = model.variant
  input.multiple = model.kind == "files"
  input.webkitdirectory = model.kind == "folder"
  button.onclick = () => input.click()
  input.onchange = () => {
    send([...input.files].map((file) => [file.webkitRelativePath || file.name, file]))
    input.value = ""
  }
  if (model.kind != "drop") return

  const withFiles = (act) => (event) => {
    if (!veil.isConnected || !event.dataTransfer.types.includes("Files")) return
    event.preventDefault()
    act(event)
  }
  document.addEventListener("dragover", withFiles(() => {
    if (!busy) cover(model.text)
    // Browsers do not always say that a drag has been abandoned, but they repeat this event.
    clearTimeout(lift)
    lift = setTimeout(() => busy || cover(), 600)
  }))
  document.addEventListener("drop", withFiles(({dataTransfer}) => {
    const items = [...dataTransfer.items].filter((item) => item.kind == "file")
    const found = items.map((item) => {
      const entry = item.webkitGetAsEntry(), file = item.getAsFile()
      return entry?.isDirectory ? walk(entry) : [[file.name, file]]
    })
    Promise.all(found).then((lists) => send(lists.flat()), fail)
  }))
}
