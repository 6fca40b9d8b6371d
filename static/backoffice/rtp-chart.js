// Draws each game's daily RTP inside its tolerance band, with the Chart.js that the theme loads.
const charts = JSON.parse(document.getElementById("rtp-charts").textContent);
const percent = (share, digits) => `${(share * 100).toFixed(digits)}%`;

function draw(canvas, { days, actual, expected, low, high }) {
  const style = getComputedStyle(document.documentElement);
  const colour = (name) => style.getPropertyValue(`--fh-${name}`);
  const band = { borderWidth: 0, pointRadius: 0, backgroundColor: "rgb(128 140 160 / 20%)" };
  const line = (name) => ({ borderColor: colour(name), backgroundColor: colour(name) });
  const marks = actual.map((rtp, day) => colour(rtp < low[day] || rtp > high[day] ? "warn" : "accent"));

  Chart.getChart(canvas)?.destroy();
  new Chart(canvas, {
    type: "line",
    data: {
      labels: days,
      datasets: [
        { label: "Actual", data: actual, ...line("accent"), borderWidth: 2, pointBackgroundColor: marks, pointBorderColor: marks },
        { label: "Expected", data: expected, ...line("muted"), borderWidth: 1, pointRadius: 0 },
        { label: "Tolerance", data: high, ...band, fill: "+1" },
        { label: "Down to", data: low, ...band },
      ],
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      scales: {
        x: { grid: { display: false }, ticks: { color: colour("muted"), maxRotation: 0, maxTicksLimit: 6 } },
        y: { grid: { color: "rgb(128 140 160 / 15%)" }, ticks: { color: colour("muted"), maxTicksLimit: 6, callback: (v) => percent(v, 0) } },
      },
      plugins: {
        legend: { position: "bottom", labels: { color: colour("muted"), boxWidth: 12, filter: (item) => item.datasetIndex < 3 } },
        tooltip: {
          filter: (item) => item.datasetIndex < 3,
          callbacks: {
            label: ({ dataset, datasetIndex, dataIndex, raw }) =>
              `${dataset.label}: ${datasetIndex === 2 ? `${percent(low[dataIndex], 2)} to ` : ""}${percent(raw, 2)}`,
          },
        },
      },
    },
  });
}

function drawAll() {
  document.querySelectorAll(".fh-chart canvas").forEach((canvas, n) => draw(canvas, charts[n]));
}

drawAll();
// A canvas does not follow the light and dark themes by itself.
new MutationObserver(drawAll).observe(document.documentElement, { attributeFilter: ["class"] });
