// Tells the server which browser this is, by a secret that the browser makes once and keeps.
// It is a cookie because other storage is tied to the port, which may differ after a restart.
const YEAR = 365 * 86400

function secret() {
  const known = document.cookie.match(/(?:^|; )ushapelet=([0-9a-f]{64})(?:;|$)/)
  const digits = (byte) => byte.toString(16).padStart(2, "0")
  const own = known?.[1] ?? Array.from(crypto.getRandomValues(new Uint8Array(32)), digits).join("")
  document.cookie = `ushapelet=${own}; max-age=${YEAR}; path=/; samesite=strict`
  return own
}

export function render({model, view, el}) {
  model.send_msg({secret: secret()})
  view.model.document.on_event("connection_lost", () => {
    el.innerHTML = `<div class="lost" role="alert">
      <p><b>The connection to ushapelet is lost.</b> Start ushapelet again if it has ended, and
      reload this page. Your finished work will be offered again.</p>
      <button type="button" class="contained">Reload</button></div>`
    el.querySelector("button").onclick = () => location.reload()
  })
}
