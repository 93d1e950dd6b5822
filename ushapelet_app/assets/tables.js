// Panel's table waits in a busy loop for the "load" of each stylesheet, and misses some. That would
// take a whole core for as long as the tab is open. So it is given none to wait for.
export function render() {
  const table = Bokeh.Models["panel.models.tabulator.DataTabulator"]
  const awaited = "_initialized_stylesheets"
  Object.defineProperty(table.prototype.default_view.prototype, awaited, {
    get: () => new Map(), set() {}, configurable: true,
  })
  for (const view of Bokeh.index.all_views()) if (view.model instanceof table) delete view[awaited]
}
