// Makes the deck's code editable and its sliders movable. present.py runs the code.

// The address bar may be on the projector. From here on, a cookie stands in for Jupyter's token.
const address = new URL(location);
address.searchParams.delete("token");
history.replaceState(null, "", address);

async function send(cell, request) {
  const body = JSON.stringify({ cell: cell.dataset.cell, ...request });
  const headers = { "X-XSRFToken": document.body.dataset.token };
  const reply = await fetch("/deck", { method: "POST", headers, body }).catch(() => null);
  if (reply?.ok) return reply.text();
  const lost = '<pre class="error">The kernel is gone. Start run.py present again.</pre>';
  cell.querySelector(".outputs").innerHTML = lost;
}

async function run(cell) {
  const code = cell.querySelector(".highlight pre");
  code.blur();
  cell.classList.add("busy");
  const html = await send(cell, { source: code.innerText.trimEnd() });
  cell.classList.remove("busy");
  if (!html) return;
  cell.insertAdjacentHTML("afterend", html);
  const fresh = cell.nextElementSibling;
  cell.remove();
  prepare(fresh);
  fresh.querySelector(".outputs").scrollIntoView({ block: "nearest" });
}

function addControls(cell, controls) {
  const row = Object.assign(document.createElement("div"), { className: "controls-row" });
  const values = Object.fromEntries(controls.map((control) => [control.name, control.value]));
  let drawn = JSON.stringify(values), drawing = null;
  // One request at a time, and always a last one for where the sliders came to rest.
  const redraw = () => drawing ??= (async () => {
    do {
      drawn = JSON.stringify(values);
      const html = await send(cell, { values });
      if (html) cell.querySelector(".outputs").innerHTML = html;
    } while (drawn !== JSON.stringify(values));
    drawing = null;
  })();
  const add = (parent, tag, properties) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));
  for (const { name, label, min, max, step, value, stepper } of controls) {
    const button = stepper && add(row, "button", { textContent: "Step" });
    const play = stepper && add(row, "button", { textContent: "Play" });
    const box = add(row, "label", { textContent: label });
    const input = add(box, "input", { type: "range", min, max, step, value });
    const shown = add(box, "span", { textContent: value });
    input.oninput = () => (shown.textContent = values[name] = Number(input.value), redraw());
    if (!stepper) continue;
    button.onclick = () => (input.stepUp(), input.oninput());
    play.onclick = async () => {
      play.textContent = play.textContent === "Play" ? "Stop" : "Play";
      while (play.textContent === "Stop" && cell.closest(".present") && values[name] < max) {
        await Promise.all([button.onclick(), new Promise((done) => setTimeout(done, 300))]);
      }
      play.textContent = "Play";
    };
  }
  row.onpointerup = () => setTimeout(() => document.activeElement.blur()); // Keys turn slides again.
  cell.querySelector(".outputs").before(row);
}

function prepare(cell) {
  const code = cell.querySelector(".highlight pre");
  Object.assign(code, { contentEditable: "plaintext-only", spellcheck: false });
  code.addEventListener("keydown", (event) => {
    if (event.key.startsWith("Page")) code.blur(); // A clicker still turns the slide.
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey || event.shiftKey)) run(cell);
    else if (event.key === "Escape") code.blur();
    else if (event.key === "Tab") document.execCommand("insertText", false, "    ");
    else return;
    event.preventDefault();
    event.stopPropagation();
  });
  const controls = JSON.parse(cell.dataset.controls);
  if (controls.length) addControls(cell, controls);
}

document.querySelectorAll(".cell").forEach(prepare);
const onSlide = (selector) => Reveal.getCurrentSlide().querySelectorAll(selector);
Reveal.on("ready", () => {
  Reveal.addKeyBinding({ keyCode: 82, key: "R", description: "Run this slide's code" }, async () => {
    for (const cell of onSlide(".cell")) await run(cell);
  });
  Reveal.addKeyBinding({ keyCode: 73, key: "I", description: "Interrupt the code" }, () => {
    onSlide(".cell.busy").forEach((cell) => send(cell, {}));
  });
});
// In full screen, Esc should leave a cell. Holding it down still leaves full screen.
navigator.keyboard?.lock(["Escape"]).catch(() => {});
