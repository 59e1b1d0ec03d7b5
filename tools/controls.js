// Sliders for a figure, on the site and in both decks.

// The projector and the speaker's view are separate pages, which tell each other what they do.
const otherViews = new BroadcastChannel(location.pathname);

// `draw` gets the index of each slider's position. `tell` is false when another view moved it.
function addControls(cell, controls, draw) {
  const add = (parent, tag, properties) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));
  const row = Object.assign(document.createElement("div"), { className: "controls-row" });
  const inputs = [];
  const indices = () => inputs.map((input) => input.valueAsNumber);
  cell.moveTo = (wanted, tell) => {
    inputs.forEach((input, i) => {
      input.value = wanted[i];
      input.nextSibling.textContent = input.ariaValueText = controls[i].positions[wanted[i]];
    });
    if (tell) otherViews.postMessage({ address: cell.dataset.cell, indices: wanted });
    return draw(wanted, tell);
  };
  for (const { label, positions, value, stepper } of controls) {
    const step = stepper && add(row, "button", { textContent: "Step" });
    const play = stepper && add(row, "button", { textContent: "Play" });
    const box = add(row, "label", { textContent: label });
    const start = positions.findIndex((position) => Math.abs(position - value) < 1e-9);
    const input = add(box, "input", { type: "range", max: positions.length - 1, value: start });
    add(box, "span", { textContent: (input.ariaValueText = positions[start]) });
    inputs.push(input);
    input.oninput = () => cell.moveTo(indices(), true);
    if (!stepper) continue;
    step.onclick = () => (input.stepUp(), input.oninput());
    let playing = null;
    play.onclick = async () => {
      const mine = (playing = playing ? null : {});
      if (mine && input.value === input.max) input.value = 0;
      play.textContent = mine ? "Stop" : "Play";
      while (mine && playing === mine && input.value !== input.max && !cell.closest("[hidden]")) {
        await Promise.all([step.onclick(), new Promise((done) => setTimeout(done, 400))]);
      }
      if (playing === mine) [playing, play.textContent] = [null, "Play"];
    };
  }
  if (cell.closest(".reveal")) {
    row.onpointerup = () => setTimeout(() => document.activeElement.blur()); // Keys turn slides again.
  }
  cell.querySelector(".outputs").before(row);
  return row;
}

const cellAt = (address) => document.querySelector(`[data-cell="${CSS.escape(address)}"]`);
otherViews.addEventListener("message", ({ data }) => {
  if (data.indices) cellAt(data.address)?.moveTo(data.indices, false);
});

// Without a kernel, each position has a frame that was drawn beforehand.
function addFrames(cell) {
  const controls = JSON.parse(cell.dataset.controls), frames = JSON.parse(cell.dataset.frames);
  const row = addControls(cell, controls, (indices) => {
    const at = indices.reduce((sum, index, i) => sum * controls[i].positions.length + index, 0);
    Object.assign(cell.querySelector(".outputs img"), frames[at]);
  });
  const fetchAll = () => (cell.fetched ??= frames.map(({ src }) => Object.assign(new Image(), { src })));
  for (const touch of ["pointerdown", "focusin"]) row.addEventListener(touch, fetchAll);
}
addEventListener("DOMContentLoaded", () => document.querySelectorAll("[data-frames]").forEach(addFrames));
