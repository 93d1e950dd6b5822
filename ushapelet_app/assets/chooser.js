// Shows a table that the server has written, and says which of its rows is chosen.
export function render({model, el}) {
  el.innerHTML = `<div class="scroll" tabindex="0"></div>`
  const box = el.firstChild
  const rows = () => [...box.querySelectorAll("tr")].slice(1)
  let anchor = 0, cursor = 0  // where a range begins, and where the arrow keys go on from

  function mark() {
    const all = rows(), marked = new Set(model.marked)
    all.forEach((row, place) => row.ariaSelected = marked.has(place))
    if (marked.size == 1) anchor = cursor = model.marked[0]
    if (!marked.has(cursor) || !all[cursor]) return
    // Not scrollIntoView, which would move the whole page too.
    const {offsetTop: top, offsetHeight: height} = all[cursor]
    box.scrollTop = Math.max(Math.min(box.scrollTop, top - height), top + height - box.clientHeight)
  }

  function fill() {
    box.innerHTML = model.table
    box.scrollTop = 0
    mark()
  }

  function choose(place, {shiftKey, ctrlKey, metaKey}) {
    if (!rows()[place]) return
    cursor = place
    if (model.several && shiftKey) {
      const first = Math.min(anchor, place), length = Math.abs(anchor - place) + 1
      model.marked = Array.from({length}, (_, step) => first + step)
    } else if (model.several && (ctrlKey || metaKey)) {
      const others = model.marked.filter((one) => one != place)
      anchor = place
      if (others.length == model.marked.length) model.marked = [...others, place]
      else if (others.length) model.marked = others
    } else {
      model.marked = [place]
      model.send_msg(place)
    }
  }

  box.onmouseover = ({target}) => {
    const cell = target.closest("td")
    if (cell) cell.title = cell.scrollWidth > cell.clientWidth ? cell.textContent : ""
  }
  box.onclick = (event) => choose(rows().indexOf(event.target.closest("tr")), event)
  box.onkeydown = (event) => {
    const step = {ArrowDown: 1, ArrowUp: -1}[event.key]
    if (!step) return
    event.preventDefault()
    choose(model.marked.length ? cursor + step : 0, {shiftKey: event.shiftKey})
  }
  model.on("table", fill)
  model.on("marked", mark)
  model.on("after_render", mark)
  fill()
}
