// What is wrong with the slide on show?
() => {
  const slide = document.querySelector(".slides section.present .content");
  const faults = new Set();
  const scale = slide.getBoundingClientRect().width / slide.offsetWidth;
  const heading = slide.querySelector("h1, h2");
  if (!heading) faults.add("no heading");
  if (slide.innerText.trim() === heading?.innerText.trim() && !slide.querySelector("img")) faults.add("blank");
  if (/\$|\\[a-z]{2,}/.test(slide.innerText)) faults.add("raw TeX");
  if (slide.querySelector("mjx-merror, [data-mjx-error]")) faults.add("bad TeX");
  if (/Expect:|Solution/.test(slide.innerText)) faults.add("notes or a solution on show");
  if (scale < Math.min(innerWidth / 1024, innerHeight / 720) - 0.01) faults.add("not filling the screen");
  for (const element of slide.querySelectorAll("p, li, h1, h2, pre, td, th, img, mjx-container > *")) {
    if (!element.checkVisibility()) continue;
    const box = element.getBoundingClientRect();
    if (box.left < -1 || box.top < -1 || box.right > innerWidth + 1 || box.bottom > innerHeight + 1) faults.add("overflow");
    if (element.tagName === "IMG") {
      if (!element.naturalWidth) faults.add("broken image");
      if (box.width < element.naturalWidth - 1) faults.add("shrunken figure");
    } else if (!element.closest("mjx-container") && parseFloat(getComputedStyle(element).fontSize) * scale < 23.9) {
      faults.add("small text");
    }
  }
  return { title: heading?.innerText, faults: [...faults] };
}
