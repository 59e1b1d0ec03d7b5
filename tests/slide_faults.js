// What is wrong with the slide on show? Works for the deck and for RISE.
() => {
  const slide = [...document.querySelectorAll(".slides section.present")].pop();
  const faults = new Set();
  const visible = (element) => element.checkVisibility() && element.getBoundingClientRect().height > 1;
  // RISE clips the call above a figure to one line on purpose.
  const clipped = (element) => element.closest(".jp-CodeCell:has(img) .cm-editor, mjx-assistive-mml");
  const scale = slide.getBoundingClientRect().width / slide.offsetWidth;
  const heading = slide.querySelector("h1, h2");
  if (!heading || !visible(heading)) faults.add("no heading");
  if (slide.innerText.trim() === heading?.innerText.trim() && !slide.querySelector("img")) faults.add("blank");
  if (/\$|\\[a-z]{2,}/.test(slide.innerText)) faults.add("raw TeX");
  if (slide.querySelector("mjx-merror, [data-mjx-error]")) faults.add("bad TeX");
  if (/Speaker notes|Solution/.test(slide.innerText)) faults.add("notes or a solution on show");
  for (const element of slide.querySelectorAll("p, li, h1, h2, pre, td, th, img, mjx-container > *, .cm-line, .widget-hbox > *")) {
    if (!visible(element) || clipped(element)) continue;
    const box = element.getBoundingClientRect();
    if (box.left < -1 || box.top < -1 || box.right > innerWidth + 1 || box.bottom > innerHeight + 1) faults.add("overflow");
    if (element.tagName === "IMG") {
      if (!element.naturalWidth) faults.add("broken image");
      if (box.width < element.naturalWidth - 1) faults.add("shrunken figure");
    } else if (!element.closest("mjx-container") && parseFloat(getComputedStyle(element).fontSize) * scale < 23.9) {
      faults.add("small text");
    }
  }
  for (const element of slide.querySelectorAll(".cm-scroller, .jp-OutputArea-output, .jp-RenderedMarkdown")) {
    if (visible(element) && !clipped(element) && element.scrollWidth > element.clientWidth + 2) faults.add("scrolls");
  }
  return { title: heading?.innerText.replace("¶", ""), faults: [...faults] };
}
