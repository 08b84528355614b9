// What a person has typed or chosen on a page. The tab keeps it through a reload, Back, a visit to
// another page and a restart of the server.
const kept = (() => {
  const PREFIX = "labile-kept:"
  const key = (name) => `${PREFIX}${document.documentElement.dataset.page}:${name}`
  const keys = (start) => Object.keys(sessionStorage).filter((each) => each.startsWith(start))
  return {
    get: (name) => JSON.parse(sessionStorage.getItem(key(name))),
    set(name, value) {
      try {
        sessionStorage.setItem(key(name), JSON.stringify(value))
      } catch {
        sessionStorage.removeItem(key(name))  // An older value must not come back in its place.
        tell("This browser has no room to keep your last change. A reload would lose it.")
      }
    },
    all: () => Object.fromEntries(keys(key("")).map(
      (each) => [each.slice(key("").length), JSON.parse(sessionStorage.getItem(each))])),
    forget: (page) => keys(`${PREFIX}${page}:`).forEach((each) => sessionStorage.removeItem(each)),
  }
})()

// Say something that concerns the whole page, in a strip under the header, until it is dismissed.
function tell(text) {
  const strip = document.getElementById("trouble")
  strip.querySelector("p").textContent = text
  strip.querySelector("button").onclick = () => { strip.hidden = true }
  strip.hidden = !text
}
