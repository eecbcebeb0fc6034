// Runs at the end of a sweep's report: works its controls, and leaves what it saw in the page.
{
  const seen = { errors };
  const all = (selector) => [...document.querySelectorAll(selector)];
  const text = (selector) => document.querySelector(selector).textContent;
  const heading = (title) => all("#table th button").find((button) => button.textContent === title);
  const column = (title) => all(`#table td:nth-child(${heading(title).parentNode.cellIndex + 1})`).map((cell) => cell.textContent);
  const enter = (id, value, event) => {
    const control = document.getElementById(id);
    control.value = [...(control.options ?? [])].find((option) => option.text === value)?.value ?? value;
    control.dispatchEvent(new Event(event));
  };
  const isPainted = (canvas) => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);

  try {
    seen.answer = text(".answer b");
    seen.failures = text("#failures:not([hidden])");
    seen.keys = all("figcaption").map((caption) => caption.textContent);
    seen.paintedCharts = all("canvas").filter(isPainted).length;
    seen.front = Chart.getChart("front").data.datasets.find((dataset) => dataset.showLine).data.map((dot) => dot.y);
    for (const [order, title] of [["ascending", "networks"], ["descending", "networks"], ["byBits", "stored bits"]]) {
      heading(title).click();
      seen[order] = column("networks");
    }
    enter("cost", "energy estimate (pJ)", "change");
    seen.answerByEnergy = text(".answer b");

    enter("rows", "every point", "change");
    seen.pages = [text("#shown")];
    document.getElementById("next").click();
    seen.pages.push(text("#shown"));
    enter("filter", "networks=1", "input");
    seen.pages.push(text("#shown"));
    seen.lastCell = column("energy").at(-1);
    all("#table tbody tr").at(-1).click();
    seen.lastCommand = text(".details code");
    const chart = Chart.getChart("front");
    chart.config.options.onClick(null, [{ datasetIndex: 0, index: 0 }], chart);
    seen.ringCommand = text(".details code");
    seen.images = document.images.length;
  } catch (error) {
    errors.push(String(error));
  }
  const textContent = JSON.stringify(seen).replaceAll("<", "\\u003c");
  document.body.append(Object.assign(document.createElement("script"), { id: "seen", type: "application/json", textContent }));
}
