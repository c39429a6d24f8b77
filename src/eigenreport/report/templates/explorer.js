(async () => {
  const element = (id) => document.getElementById(id);
  const data = JSON.parse(element("explorer-data").textContent);
  const packed = Uint8Array.from(atob(element("plotly-library").textContent), (letter) => letter.charCodeAt(0));
  const library = document.createElement("script");
  library.textContent = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  document.head.append(library);

  // Plotly reads some HTML in its labels; users' text must stay text.
  const plain = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const brief = (text) => plain(text.length > 28 ? text.slice(0, 27) + "…" : text);
  const rowNumbers = data.ids.map((_, row) => row);
  if (data.axes.length < 2) data.axes.push({ name: "row", values: rowNumbers.map((row) => row + 1) });

  function choice(id, names, first) {
    names.forEach((name, at) => element(id).add(new Option(name, at)));
    element(id).value = first;
    element(id).onchange = draw;
    return element(id);
  }
  const axisNames = data.axes.map((axis) => axis.name);
  const horizontal = choice("x-axis", axisNames, 0);
  const vertical = choice("y-axis", axisNames, 1);
  const colouring = choice("colour-by", [data.label, ...data.metadata.map((column) => column.name)], 0);
  const shown = data.classes.map(({ name }) => {
    const box = Object.assign(document.createElement("input"), { type: "checkbox", checked: true, onchange: draw });
    const label = document.createElement("label");
    label.append(box, " " + name);
    if (data.classes.length > 1) element("classes").append(label);
    return box;
  });

  function draw() {
    const [x, y] = [data.axes[horizontal.value], data.axes[vertical.value]];
    const column = data.metadata[colouring.value - 1];
    const visible = rowNumbers.filter((row) => shown[data.codes[row]].checked);
    const detail = (row) => `<br>${plain(column.name)}: ${plain(column.levels?.[column.codes[row]] ?? column.numbers[row])}`;
    const trace = (name, rows, marker) => ({
      type: "scatter",
      mode: "markers",
      name: brief(name),
      x: rows.map((row) => x.values[row]),
      y: rows.map((row) => y.values[row]),
      text: rows.map((row) => `<b>${plain(data.ids[row])}</b><br>${plain(data.classes[data.codes[row]].name)}${column ? detail(row) : ""}`),
      hoverinfo: "text",
      marker: { size: visible.length > 1000 ? 5 : 8, opacity: 0.8, symbol: rows.map((row) => data.classes[data.codes[row]].symbol), ...marker },
    });
    let traces;
    if (!column) {
      traces = data.classes.map((own, code) => trace(own.name, visible.filter((row) => data.codes[row] === code), { color: own.colour }));
    } else if (column.numbers) {
      const colorbar = { title: { text: brief(column.name) }, thickness: 12 };
      traces = [trace(column.name, visible, { color: visible.map((row) => column.numbers[row]), colorscale: "Viridis", colorbar })];
    } else {
      traces = column.levels.map((name, code) =>
        trace(name, visible.filter((row) => column.codes[row] === code), { color: data.palette[code % data.palette.length] }));
    }
    const layout = {
      xaxis: { title: { text: x.name }, zerolinecolor: "#bbb" },
      yaxis: { title: { text: y.name }, zerolinecolor: "#bbb" },
      legend: innerWidth < 640 ? { orientation: "h", y: -0.2 } : {},
      margin: { l: 55, r: 10, t: 30, b: 50 },
      hovermode: "closest",
    };
    const buttons = [["zoom2d", "pan2d", "resetScale2d"]];
    Plotly.react("plot", traces.filter((own) => own.x.length), layout, { responsive: true, displaylogo: false, modeBarButtons: buttons });
  }
  draw();
})();
