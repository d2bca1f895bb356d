// Zoom and pan. Panning is the browser's own scrolling, so it works by touch and by the arrow keys.

const LEAST_LEGIBLE_ZOOM = 0.55;
const READING_ZOOM = 0.75;
const PHONE_WIDTH = 640;
const ZOOM_STEP = 1.4;

class Viewer {
  constructor(root) {
    this.stage = root.querySelector(".stage");
    [this.partialNote, this.smallNote] = all(".partial, .small", root);
    const actions = { "+": () => this.zoomBy(ZOOM_STEP), "-": () => this.zoomBy(1 / ZOOM_STEP), 0: () => this.fit() };
    for (const button of all("[data-zoom]", root)) button.onclick = actions[button.dataset.zoom];
    this.stage.onkeydown = (event) => {
      if (!event.ctrlKey && !event.metaKey) actions[event.key === "=" ? "+" : event.key]?.();
    };
    this.stage.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    this.stage.onpointerdown = () => (this.dragged = 0);
    this.stage.onpointermove = (event) => this.drag(event);
    this.stage.dataset.ready = "";
    this.reset();
  }

  show(markup) {
    this.stage.innerHTML = markup;
    this.reset();
  }

  // The whole picture if its text can be read, or else its beginning. A phone could show only a scrap of it, and can
  // be pinched, so it gets the whole.
  reset() {
    this.picture = this.stage.querySelector("svg");
    if (!this.picture) return;
    this.size = this.picture.viewBox.baseVal;
    const isWhole = this.fittingZoom() >= LEAST_LEGIBLE_ZOOM || innerWidth < PHONE_WIDTH;
    this.zoomTo(isWhole ? this.fittingZoom() : READING_ZOOM);
    const start = this.picture.querySelector(".start")?.getBBox().y ?? this.size.height / 2;
    this.stage.scrollTo(0, start * this.zoom - this.stage.clientHeight / 2);
  }

  fittingZoom() {
    const [width, height] = [this.stage.offsetWidth, parseFloat(getComputedStyle(this.stage).maxHeight)];
    return Math.min(1, (width - 3) / this.size.width, (height - 3) / this.size.height);
  }

  fit() {
    if (this.picture) this.zoomTo(this.fittingZoom());
  }

  zoomTo(zoom) {
    this.zoom = zoom;
    this.picture.style.width = `${Math.floor(this.size.width * zoom)}px`;
    this.picture.style.height = `${Math.floor(this.size.height * zoom)}px`;
    this.partialNote.hidden = zoom <= this.fittingZoom();
    this.smallNote.hidden = zoom > this.fittingZoom() || zoom >= LEAST_LEGIBLE_ZOOM;
  }

  // Keeps the point under the pointer, or the centre, where it is.
  zoomBy(factor, pointer) {
    if (!this.picture) return;
    const [frame, before] = [this.stage.getBoundingClientRect(), this.picture.getBoundingClientRect()];
    const x = pointer?.clientX ?? frame.x + frame.width / 2;
    const y = pointer?.clientY ?? frame.y + frame.height / 2;
    this.zoomTo(Math.min(4, Math.max(this.fittingZoom() / 2, this.zoom * factor)));
    const after = this.picture.getBoundingClientRect();
    const growth = after.width / before.width;
    this.stage.scrollBy(after.x + (x - before.x) * growth - x, after.y + (y - before.y) * growth - y);
  }

  wheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.zoomBy(Math.exp(-Math.max(-50, Math.min(50, event.deltaY)) / 200), event);
  }

  drag(event) {
    if (event.pointerType !== "mouse" || event.buttons !== 1) return;
    this.dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
    // Capturing the pointer also keeps the end of a drag from counting as a click on a node.
    if (this.dragged > 4) this.stage.setPointerCapture(event.pointerId);
    this.stage.scrollBy(-event.movementX, -event.movementY);
  }
}

const viewers = Object.fromEntries(all(".viewer").map((root) => [root.id, new Viewer(root)]));
