// Zooms the timelines and filters the runs. Times are milliseconds from a timeline's start.
const MIN_LENGTH_MS = 5;
const MIN_TICK_SPACING_PX = 70;
const MIN_DRAG_PX = 5;

function createElement(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

class Timeline {
  #element;
  #axis;
  #totalLength;

  constructor(element) {
    this.#element = element;
    this.#axis = element.querySelector(".axis");
    this.#totalLength = Number(element.dataset.length);
    element.before(this.#createToolbar());
    element.addEventListener("pointerdown", (event) => this.#selectRange(event));
    element.addEventListener("wheel", (event) => this.#handleWheel(event), { passive: false });
    new ResizeObserver(() => this.#drawAxis()).observe(this.#axis);
  }

  get #start() {
    return Number(this.#element.style.getPropertyValue("--start"));
  }

  get #length() {
    return Number(this.#element.style.getPropertyValue("--length"));
  }

  #createToolbar() {
    const actions = {
      "Zoom in": () => this.#zoom(0.5, this.#start + this.#length / 2),
      "Zoom out": () => this.#zoom(2, this.#start + this.#length / 2),
      Earlier: () => this.#setRange(this.#start - this.#length / 2, this.#length),
      Later: () => this.#setRange(this.#start + this.#length / 2, this.#length),
      "Whole recording": () => this.#setRange(0, this.#totalLength),
    };
    const toolbar = createElement("div", { className: "toolbar" });
    for (const [textContent, onclick] of Object.entries(actions)) {
      toolbar.append(createElement("button", { textContent, onclick }));
    }
    toolbar.append("Drag over a range, or use Ctrl and the wheel, to zoom.");
    return toolbar;
  }

  #setRange(start, length) {
    const newLength = Math.min(Math.max(length, MIN_LENGTH_MS), this.#totalLength);
    const newStart = Math.min(Math.max(start, 0), this.#totalLength - newLength);
    this.#element.style.setProperty("--start", newStart);
    this.#element.style.setProperty("--length", newLength);
    this.#drawAxis();
  }

  /** Multiplies the visible length by `factor`, keeping `fixedTime` where it is. */
  #zoom(factor, fixedTime) {
    this.#setRange(fixedTime - (fixedTime - this.#start) * factor, this.#length * factor);
  }

  #getTime({ clientX }) {
    const { left, width } = this.#axis.getBoundingClientRect();
    return this.#start + Math.min(Math.max((clientX - left) / width, 0), 1) * this.#length;
  }

  #handleWheel(event) {
    if (!event.ctrlKey) return;
    event.preventDefault();
    this.#zoom(2 ** (event.deltaY / 200), this.#getTime(event));
  }

  #selectRange(downEvent) {
    if (downEvent.button || !downEvent.target.closest(".track")) return;
    const selection = createElement("span", { className: "selection" });
    const getRange = (event) =>
      [this.#getTime(downEvent), this.#getTime(event)].sort((a, b) => a - b);
    this.#element.querySelector(".overlay").append(selection);
    this.#element.setPointerCapture(downEvent.pointerId);
    this.#element.onpointermove = (event) => {
      const [from, to] = getRange(event);
      selection.style.cssText = `--from:${from};--to:${to}`;
    };
    this.#element.onpointerup = (event) => {
      const [from, to] = getRange(event);
      const isDrag = Math.abs(event.clientX - downEvent.clientX) >= MIN_DRAG_PX;
      if (isDrag && to > from) this.#setRange(from, to - from);
    };
    this.#element.onlostpointercapture = () => {
      selection.remove();
      this.#element.onpointermove = this.#element.onpointerup = null;
    };
  }

  #drawAxis() {
    if (!this.#axis.clientWidth) return;
    const minStep = (this.#length * MIN_TICK_SPACING_PX) / this.#axis.clientWidth;
    const unit = 10 ** Math.floor(Math.log10(minStep));
    const step = unit * [1, 2, 5, 10].find((factor) => unit * factor >= minStep);
    const lastTime = this.#start + this.#length - minStep;
    this.#axis.replaceChildren();
    for (let time = Math.ceil(this.#start / step) * step; time <= lastTime; time += step) {
      const textContent = `${time.toLocaleString("en")} ms`;
      this.#axis.append(createElement("span", { textContent, style: `--from:${time}` }));
    }
  }
}

function installFilters(form) {
  const { heuristic, page } = form.elements;
  const runs = [...document.querySelectorAll(".run")];

  function applyFilters(highlightedName) {
    for (const run of runs) {
      const isLost = JSON.parse(run.dataset.lostBy).includes(heuristic.value);
      const isOtherPage = page.value && run.dataset.page !== page.value;
      run.hidden = Boolean(isOtherPage || (heuristic.value && !isLost));
      for (const label of run.querySelectorAll(".outcomes .label")) {
        label.parentElement.classList.toggle("selected", label.textContent === highlightedName);
      }
    }
    const visibleRuns = runs.filter((run) => !run.hidden);
    if (visibleRuns.length) visibleRuns[0].open = true;
    form.querySelector("output").value = `${visibleRuns.length} of ${runs.length} runs`;
  }

  form.addEventListener("change", () => applyFilters(heuristic.value));
  for (const button of document.querySelectorAll(".grid button")) {
    button.addEventListener("click", () => {
      heuristic.value = "";
      page.value = button.dataset.page;
      applyFilters(button.dataset.heuristic);
      document.getElementById("runs").scrollIntoView();
    });
  }
}

for (const element of document.querySelectorAll(".timeline")) new Timeline(element);
for (const form of document.querySelectorAll(".filters")) installFilters(form);
