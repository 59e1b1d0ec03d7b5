// Makes the deck's code editable and its sliders movable. present.py runs the code.

// The address bar may be on the projector. From here on, a cookie stands in for Jupyter's token.
const address = new URL(location);
address.searchParams.delete("token");
history.replaceState(null, "", address);

// `cells` have been run again, `outputs` redrawn, and `busy` ones are waited for; all by address.
function show({ cells = {}, outputs = {}, busy = {} }) {
  for (const [address, html] of Object.entries(cells)) {
    const old = cellAt(address);
    if (!old) continue;
    old.insertAdjacentHTML("afterend", html);
    const fresh = old.nextElementSibling;
    old.remove();
    prepare(fresh);
    MathJax.typeset([fresh]);
  }
  for (const [address, html] of Object.entries(outputs)) cellAt(address).querySelector(".outputs").innerHTML = html;
  for (const [address, is] of Object.entries(busy)) cellAt(address).classList.toggle("busy", is);
}
const showEverywhere = (news) => (show(news), otherViews.postMessage(news));
otherViews.addEventListener("message", ({ data }) => show(data));

// Every request carries whatever has been typed, so that no edit is passed over.
async function send(address, request) {
  const edited = [...document.querySelectorAll("[data-typed]")].map(({ dataset }) => [dataset.cell, dataset.typed]);
  const body = JSON.stringify({ cell: address, edits: Object.fromEntries(edited), ...request });
  const headers = { "X-XSRFToken": document.body.dataset.token };
  const reply = await fetch("/deck", { method: "POST", headers, body }).catch(() => null);
  const lost = '<pre class="error">The server is gone. Start run.py present again.</pre>';
  const news = reply?.ok ? await reply.json() : { outputs: { [address]: lost }, failed: true };
  showEverywhere(news);
  return !news.failed;
}

async function run(address) {
  document.activeElement.blur();
  showEverywhere({ busy: { [address]: true } });
  const worked = await send(address, {});
  showEverywhere({ busy: { [address]: false } });
  cellAt(address).querySelector(".outputs").scrollIntoView({ block: "nearest" });
  return worked;
}

function addSliders(cell, controls) {
  let wanted = null, drawing = null;
  // One request at a time, and always a last one for where the sliders came to rest.
  async function catchUp() {
    for (let drawn = null; drawn !== wanted; ) {
      drawn = wanted;
      const values = controls.map(({ name, positions }, i) => [name, positions[drawn[i]]]);
      await send(cell.dataset.cell, { values: Object.fromEntries(values) });
    }
    drawing = null;
  }
  addControls(cell, controls, (indices, mine) => mine && ((wanted = indices), (drawing ??= catchUp())));
}

function prepare(cell) {
  const code = cell.querySelector(".highlight pre");
  Object.assign(code, { contentEditable: "plaintext-only", spellcheck: false });
  code.addEventListener("input", () => (cell.dataset.typed = code.innerText.trimEnd()));
  code.addEventListener("keydown", (event) => {
    if (event.key.startsWith("Page")) code.blur(); // A clicker still turns the slide.
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey || event.shiftKey)) run(cell.dataset.cell);
    else if (event.key === "Escape") code.blur();
    else if (event.key === "Tab") document.execCommand("insertText", false, "    ");
    else return;
    event.preventDefault();
    event.stopPropagation();
  });
  const controls = JSON.parse(cell.dataset.controls);
  if (controls.length) addSliders(cell, controls);
}

document.querySelectorAll(".cell").forEach(prepare);
const onSlide = (selector) => [...Reveal.getCurrentSlide().querySelectorAll(selector)].map((cell) => cell.dataset.cell);
Reveal.on("ready", () => {
  Reveal.addKeyBinding({ keyCode: 82, key: "R", description: "Run this slide's code" }, async () => {
    for (const address of onSlide(".cell")) if (!(await run(address))) break;
  });
  Reveal.addKeyBinding({ keyCode: 73, key: "I", description: "Interrupt the code" }, () => {
    onSlide(".cell").slice(0, 1).forEach((address) => send(address, { interrupt: true }));
  });
});
// In full screen, Esc should leave a cell. Holding it down still leaves full screen.
navigator.keyboard?.lock(["Escape"]).catch(() => {});
