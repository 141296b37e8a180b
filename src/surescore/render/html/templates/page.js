"use strict";

// The stops were computed and put in their digits in Python (slider.py). This only shows one.
function startSlider(root) {
  const tracks = JSON.parse(root.querySelector("#slider-tracks").textContent).map(
    ([, negative, positive, start, stops]) => ({ negative, positive, start, stops }),
  );
  const choice = root.querySelector("select");
  const range = root.querySelector("input");
  const reset = root.querySelector("button");
  const track = () => tracks[choice.selectedIndex];

  function showEstimate(row, [value, ...limits]) {
    row.querySelector("span").textContent = value;
    row.querySelector("small").textContent = limits.length ? `(${limits.join(", ")})` : "";
    const gauge = row.querySelector(".gauge");
    gauge.hidden = !limits.length;
    for (const [name, text] of Object.entries({ value, low: limits[0], high: limits[1] })) {
      gauge.style.setProperty(`--${name}`, String(text).replace(">", ""));
    }
  }

  function showStop() {
    const [threshold, counts, estimates] = track().stops[range.valueAsNumber];
    root.querySelector("output").textContent = threshold;
    range.setAttribute("aria-valuetext", threshold);
    root.querySelectorAll("[data-count]").forEach((cell, at) => (cell.textContent = counts[at]));
    root.querySelectorAll("[data-metric]").forEach((row, at) => showEstimate(row, estimates[at]));
    reset.disabled = range.valueAsNumber === track().start;
  }

  function showTrack() {
    for (const name of root.querySelectorAll("[data-class]")) {
      name.textContent = track()[name.dataset.class];
    }
    range.max = track().stops.length - 1;
    range.value = track().start;
    showStop();
  }

  range.addEventListener("input", showStop);
  choice.addEventListener("change", showTrack);
  reset.addEventListener("click", showTrack);
  range.disabled = choice.disabled = reset.hidden = false;
  showTrack();
}

const slider = document.getElementById("slider");
if (slider) startSlider(slider);
