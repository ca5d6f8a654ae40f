// Shows a chart's values under the pointer, and at the arrow keys. Without this, its table has them.
for (const chart of document.querySelectorAll("[data-values]")) {
  const values = chart.dataset.values.split("|");
  const plot = chart.querySelector(".plot");
  const cursor = chart.querySelector(".cursor");
  let shown = values.length - 1;
  const show = (step) => {
    shown = Math.min(Math.max(step, 0), values.length - 1);
    chart.querySelector("output").textContent = values[shown];
    cursor.setAttribute("x", `${(100 * (shown + 0.5)) / values.length}%`);
  };
  plot.tabIndex = 0;
  plot.addEventListener("focus", () => show(shown));
  plot.addEventListener("pointermove", (event) => {
    const box = plot.getBoundingClientRect();
    show(Math.floor(((event.clientX - box.left) / box.width) * values.length));
  });
  plot.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: shown - 1, ArrowRight: shown + 1, Home: 0, End: values.length }[event.key];
    if (step !== undefined) {
      event.preventDefault();
      show(step);
    }
  });
}

for (const mark of document.querySelectorAll(".marks a")) {
  const show = () => (mark.closest("section").querySelector("output").textContent = mark.getAttribute("aria-label"));
  mark.addEventListener("focus", show);
  mark.addEventListener("pointerenter", show);
}
