// Markup may be written anew while a button in it is held down, as it is on each frame of playback.
// A browser then makes no click, since the element that went down is gone. This makes it.
(() => {
  const control = (event) => event.composedPath().find((each) => each.matches?.("[data-key], a"))
  const meaning = (element) => element.dataset.key ?? element.href
  let held = null
  addEventListener("mousedown", (down) => {
    const element = down.button == 0 && control(down)
    held = element && {element, root: element.getRootNode()}
  }, true)
  addEventListener("mouseup", (up) => {
    const [pressed, successor] = [held, control(up)]
    held = null
    if (!pressed || pressed.element.isConnected || successor?.getRootNode() !== pressed.root) return
    // One key may start and stop something, so a button whose first word has changed is another.
    const [before, after] = [pressed.element, successor].map(
      (each) => `${meaning(each)} ${each.textContent.trim().split(/\s/)[0]}`)
    if (before == after) successor.dispatchEvent(new MouseEvent("click", up))
  }, true)
})()
