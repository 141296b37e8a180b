"use strict";

// The stops were computed and put in their digits in Python (slider.py). This only shows one.
function startSlider(root) {
  const tracks = JSON.parse(root.querySelector("#slider-tracks").textContent).map(
    ([, negative, positive, start, stops]) => ({ negative, positive, start, stops }),
  );
  const choice = root.querySelector("select");
  const range = root.querySelector("#slider-range");
  const typed = root.querySelector("#slider-typed");
  const reset = root.querySelector("button");
  const track = () => tracks[choice.selectedIndex];
  const lowIsPositive = "low" in root.dataset;
  let wanted = null; // The reader's threshold, which outlasts a change of track.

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
    const said = threshold || "No row is flagged";
    root.querySelector("[data-flagging]").hidden = !threshold;
    root.querySelector("output").textContent = said;
    range.setAttribute("aria-valuetext", said);
    root.querySelectorAll("[data-count]").forEach((cell, at) => (cell.textContent = counts[at]));
    root.querySelectorAll("[data-metric]").forEach((row, at) => showEstimate(row, estimates[at]));
    const x = (1000 * range.valueAsNumber) / (track().stops.length - 1 || 1);
    root.querySelector(".cursor").setAttribute("d", `M${x} 0v100`);
    reset.disabled = wanted === null;
  }

  // The stop that flags the most rows, of those that flag none which the threshold would not.
  function stopOf(threshold) {
    const reaches = ([, , , exact]) =>
      exact === null ||
      exact === Math.fround(threshold) ||
      (lowIsPositive ? exact <= threshold : exact >= threshold);
    const { stops } = track();
    return lowIsPositive ? stops.findLastIndex(reaches) : stops.findIndex(reaches);
  }

  function showTrack() {
    for (const name of root.querySelectorAll("[data-class]")) {
      name.textContent = track()[name.dataset.class];
    }
    root.querySelectorAll(".sweep g").forEach((lines, at) => {
      lines.toggleAttribute("hidden", at !== choice.selectedIndex);
    });
    range.max = track().stops.length - 1;
    range.value = wanted === null ? track().start : stopOf(wanted);
    showStop();
  }

  range.addEventListener("input", () => {
    const [threshold] = track().stops[range.valueAsNumber];
    wanted = threshold ? Number(threshold) : lowIsPositive ? -Infinity : Infinity;
    typed.value = "";
    showStop();
  });
  typed.addEventListener("input", () => {
    wanted = typed.value === "" ? null : typed.valueAsNumber;
    showTrack();
  });
  reset.addEventListener("click", () => {
    [wanted, typed.value] = [null, ""];
    showTrack();
  });
  choice.addEventListener("change", showTrack);
  range.disabled = choice.disabled = reset.hidden = typed.hidden = false;
  showTrack();
}

const slider = document.getElementById("slider");
if (slider) startSlider(slider);

// A phone lays some tables out as blocks, which would be copied a cell to a line.
document.addEventListener("copy", () => {
  for (const table of document.querySelectorAll(".stacked, .cards")) {
    const layout = table.className;
    table.className = "";
    setTimeout(() => (table.className = layout));
  }
});
