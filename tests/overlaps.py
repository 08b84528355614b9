"""Whether each control on a page can be seen whole, and pressed without hitting another."""

from tab import eventually

_FAULTS = """() => {
  const CONTROLS = `a[href], button, input, select, textarea, summary,
    [role=button], [role=slider], [role=switch], [role=tab]`
  const SLACK = 1.5  // Pixels. Neighbours may share a border.
  const AXES = [
    {start: "left", end: "right", overflow: "overflowX", content: "scrollWidth"},
    {start: "top", end: "bottom", overflow: "overflowY", content: "scrollHeight"},
  ]
  const within = (root) => [...root.querySelectorAll("*")].flatMap(
    (each) => each.shadowRoot ? [each, ...within(each.shadowRoot)] : [each])
  const lineage = (element) => {
    const parent = element.assignedSlot ?? element.parentElement ?? element.getRootNode().host
    return parent && parent != document.body ? [element, ...lineage(parent)] : [element]
  }
  const name = (control) => JSON.stringify((control.ariaLabel || control.textContent.trim()
    || control.labels?.[0]?.textContent.trim() || control.name || control.outerHTML).slice(0, 60))

  const modal = document.querySelector("dialog:modal")
  const isOffered = (control) => {
    const box = control.getBoundingClientRect()
    return control.checkVisibility({opacityProperty: true, visibilityProperty: true})
      && box.width > SLACK && box.height > SLACK
      && !lineage(control).some((each) => each.matches(".unseen"))
      && (!modal || lineage(control).includes(modal))
  }
  const controls = within(document).filter((each) => each.matches(CONTROLS) && isOffered(each))

  // The ancestors that clip a control. What is fixed escapes those above it.
  const frames = (control) => {
    const all = lineage(control)
    const fixed = all.findIndex((each) => getComputedStyle(each).position == "fixed")
    return all.slice(1, fixed < 0 ? undefined : fixed + 1)
      .filter((each) => getComputedStyle(each).overflow != "visible")
  }
  const juts = (box, frame, {start, end}) =>
    box[start] < frame[start] - SLACK || box[end] > frame[end] + SLACK
  const page = {left: 0, right: document.documentElement.clientWidth, top: -scrollY,
    bottom: document.documentElement.scrollHeight - scrollY}

  const lost = (control, axis) => {
    let box = control.getBoundingClientRect()
    for (const frame of frames(control)) {
      const overflow = getComputedStyle(frame)[axis.overflow], room = frame.getBoundingClientRect()
      if (overflow == "auto" || overflow == "scroll") box = room  // It can be scrolled to.
      else if (overflow != "visible" && juts(box, room, axis)) return "is cut off"
    }
    if (juts(box, page, axis)) return "leaves the screen"
    const room = axis.start == "left" ? control.clientWidth : control.clientHeight
    if (control.matches("button") && control[axis.content] > room + 2 * SLACK) {
      return "is too small for its label"
    }
  }

  const common = (boxes) => ({
    left: Math.max(...boxes.map((box) => box.left)),
    right: Math.min(...boxes.map((box) => box.right)),
    top: Math.max(...boxes.map((box) => box.top)),
    bottom: Math.min(...boxes.map((box) => box.bottom)),
  })
  // A link that wraps has a box for each line.
  const inView = (control) => {
    const rooms = frames(control).map((frame) => frame.getBoundingClientRect())
    return [...control.getClientRects()].map((box) => common([box, ...rooms]))
  }
  const meet = (first, second) => first.some((one) => second.some((other) => {
    const box = common([one, other])
    return box.right - box.left > SLACK && box.bottom - box.top > SLACK
  }))
  const holder = (control) => lineage(control).find(
    (each) => ["sticky", "fixed"].includes(getComputedStyle(each).position))
  const scrolledTo = (control, look) => {
    const scrollers = [...lineage(control), document.scrollingElement]
    const places = scrollers.map((each) => [each.scrollLeft, each.scrollTop])
    control.scrollIntoView({block: "center", behavior: "instant"})
    const found = look()
    scrollers.forEach((each, place) => each.scrollTo(...places[place]))
    return found
  }
  // Under a sticky footer is no fault, if scrolling brings the control out from there.
  const scrollsClear = (control, cover) => scrolledTo(
    control, () => !meet(inView(control), inView(cover)))
  // A small control may be set on a large one, as a tile's switch is, if it is on top.
  const area = ({left, right, top, bottom}) => (right - left) * (bottom - top)
  const sitsOn = (control, ground) => {
    const [box, room] = [control, ground].map((each) => each.getBoundingClientRect())
    const isInset = area(common([box, room])) > area(box) * 2 / 3 && area(box) < area(room) / 3
    return isInset && scrolledTo(control, () => {
      const {left, top, width, height} = control.getBoundingClientRect()
      const hit = control.getRootNode().elementFromPoint(left + width / 2, top + height / 2)
      return hit && !lineage(hit).includes(ground)
    })
  }
  const isMeant = (one, other) => lineage(one).includes(other) || sitsOn(one, other)
    || (holder(one) != holder(other) && scrollsClear(one, other))

  const faults = controls.flatMap((control) => AXES.map((axis) => lost(control, axis))
    .filter(Boolean).map((fault) => `${name(control)} ${fault}`))
  const seen = controls.map(inView)
  controls.forEach((one, first) => controls.slice(0, first).forEach((other, second) => {
    if (!meet(seen[first], seen[second]) || isMeant(one, other) || isMeant(other, one)) return
    faults.push(`${name(one)} overlaps ${name(other)}`)
  }))
  return controls.length ? [...new Set(faults)] : ["The page has no control."]
}"""

LAPTOP, PHONE = {"width": 1366, "height": 650}, {"width": 390, "height": 780}


def control_faults(page):
    return page.evaluate(_FAULTS)


def assert_controls_clear(page):
    """Fail if a control overlaps another, is cut off, or is where no scrolling down reaches it."""

    def check():
        faults = control_faults(page)
        assert not faults, f"At {page.viewport_size} on {page.url}: {'; '.join(faults)}"

    eventually(check, seconds=5)  # Bokeh lays its parts out some frames after a change.


def assert_controls_clear_on_laptop_and_phone(page):
    before = page.viewport_size
    for size in (LAPTOP, PHONE):
        page.set_viewport_size(size)
        assert_controls_clear(page)
    page.set_viewport_size(before)
