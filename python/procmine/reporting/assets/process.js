// Choosing a model, its notation, and its files.

function setUpProcess(section) {
  const slider = section.querySelector("input[type=range]");
  const [points, styles, savers] = ["[data-choose]", "[data-style]", "[data-save]"].map((kind) => all(kind, section));
  const unpacked = [];
  const files = (model) => (unpacked[model] ??= unpack(document.getElementById(`files-${model}`)));
  let chosen = Number(section.dataset.chosen);
  let wantedStyle = "bpmn";

  async function draw() {
    const model = chosen;
    const { pictures, downloads } = await files(model);
    if (model !== chosen) return;
    const style = wantedStyle in pictures ? wantedStyle : "petri";
    viewers.model.show(pictures[style]);
    press(styles, (button) => button.dataset.style === style);
    for (const button of styles) button.disabled = !(button.dataset.style in pictures);
    for (const button of savers) button.disabled = !(button.dataset.save in downloads);
    for (const legend of all("[data-legend]", section)) legend.hidden = legend.dataset.legend !== style;
    section.dataset.drawn = `${model} ${style}`;
  }

  function choose(model) {
    chosen = model;
    for (const part of all("[data-model]")) part.hidden = Number(part.dataset.model) !== model;
    press(points, (point) => Number(point.dataset.choose) === model);
    if (slider) {
      slider.value = model;
      slider.setAttribute("aria-valuetext", section.querySelector(`.point[data-choose="${model}"]`).title);
    }
    draw();
  }

  for (const point of points) point.onclick = () => choose(Number(point.dataset.choose));
  slider?.addEventListener("input", () => choose(slider.valueAsNumber));
  for (const button of styles) {
    button.onclick = () => {
      wantedStyle = button.dataset.style;
      draw();
    };
  }
  for (const button of savers) {
    button.onclick = async () => {
      const [model, suffix] = [chosen, button.dataset.save];
      download(`model-${model + 1}.${suffix}`, (await files(model)).downloads[suffix]);
    };
  }
  choose(chosen);
}

all("#process").forEach(setUpProcess);
