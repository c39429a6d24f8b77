(async () => {
  const element = (id) => document.getElementById(id);
  if (!attachments.explorer || !attachments.plotly) return element("explore").replaceChildren("The interactive plot is too large for this page to carry.");
  // A folded plot has no size to be drawn at.
  await new Promise((shown) => new ResizeObserver(([{ contentRect }]) => contentRect.width && shown()).observe(element("plot")));
  const data = await unpack("explorer").json();
  document.head.append(make("script", { textContent: await unpack("plotly").text() }));

  // Plotly reads some HTML in its labels; users' text must stay text.
  const plain = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const brief = (text) => plain(text.length > 28 ? text.slice(0, 13) + "…" + text.slice(-14) : text);
  const inLines = (text) => (text.match(/.{1,50}/gu) ?? []).map(plain).join("<br>");
  const RINGS = { misclassified: ["circle-open", "#b3261e"], outlying: ["square-open", "#222"], atypical: ["x-thin-open", "#b3261e"] };
  const TABLE_RINGS = ["diamond-open", "hexagon-open", "pentagon-open", "star-open"];
  const GLYPHS = {
    circle: "●", square: "■", "triangle-up": "▲", diamond: "◆", "triangle-down": "▼", cross: "✚", x: "✖",
    "triangle-left": "◀", "triangle-right": "▶", pentagon: "⬟", star: "★", hexagon: "⬢", "x-thin": "×",
  };
  const swatch = (symbol = "", color) => make("span", {
    textContent: ` ${GLYPHS[symbol.replace("-open", "")] ?? ""}\ufe0e `, // not as an emoji
    style: symbol.endsWith("-open") ? `color: transparent; -webkit-text-stroke: 1px ${color}` : `color: ${color}`,
    ariaHidden: "true",
  });
  data.classes.forEach((own, code) => (own.short = data.legend[code]));
  const rowNumbers = data.ids.map((_, row) => row);
  const [plot, heldOut, find, drag] = ["plot", "held-out", "find", "drag"].map(element);
  const zooms = new Map(); // by the axes that they were made on
  if (data.axes.length < 2) data.axes.push({ name: "row", label: "row", values: rowNumbers.map((row) => row + 1) });

  function choice(id, names, first) {
    names.forEach((name, at) => element(id).add(new Option(name, at)));
    return Object.assign(element(id), { value: first, onchange: draw });
  }
  // The legend. Each list is one stop for Tab, however long, and the arrow keys move within it.
  function boxes(id, items, look, isOn) {
    const own = items.map((item, at) => {
      const [label, box] = [make("label", { title: item.name }), make("input", { type: "checkbox", checked: isOn(item), onchange: draw, tabIndex: at ? -1 : 0 })];
      label.append(box, swatch(...look(item)), item.short ?? item.name);
      element(id).append(label);
      box.onfocus = () => own.forEach((other) => (other.tabIndex = other === box ? 0 : -1));
      box.onkeydown = (event) => {
        const next = { ArrowLeft: at - 1, ArrowUp: at - 1, ArrowRight: at + 1, ArrowDown: at + 1, Home: 0, End: -1 }[event.key];
        if (next === undefined || event.altKey) return;
        event.preventDefault();
        own.at(next % own.length).focus();
      };
      return box;
    });
    return own;
  }
  const labels = data.axes.map((axis) => axis.label);
  const [horizontal, vertical] = [choice("x-axis", labels, data.shown[0]), choice("y-axis", labels, data.shown[1] ?? 1)];
  const colouring = choice("colour-by", [data.label, ...data.metadata.map((column) => column.name)], 0);
  const tables = data.marks.filter((mark) => mark.isNew);
  const ringOf = (mark) => (mark.isTable ? [TABLE_RINGS[tables.indexOf(mark) % TABLE_RINGS.length], "#222"] : RINGS[mark.name]);
  const classBoxes = boxes("classes", data.classes.length > 1 ? data.classes : [], ({ symbol, colour }) => [symbol, colour], () => true);
  const markBoxes = boxes("marks", data.marks, ringOf, (mark) => mark.isTable);
  element("all-or-none").hidden = !classBoxes.length;
  if (markBoxes.length) element("marks").before("Mark");
  for (const [id, checked] of [["show-all", true], ["show-none", false]]) {
    element(id).onclick = () => { classBoxes.forEach((box) => (box.checked = checked)); draw(); };
  }
  const marksOf = rowNumbers.map(() => []);
  data.marks.forEach((mark, at) => mark.rows.forEach((row) => marksOf[row].push(at)));

  const isHeldOut = (axis) => Boolean(heldOut?.checked && axis.heldOut);
  const axes = () => [data.axes[horizontal.value], data.axes[vertical.value]];
  const view = () => axes().map((axis) => axis.name + isHeldOut(axis)).join();
  const score = (axis, row) => (isHeldOut(axis) && row < data.fitted ? axis.heldOut : axis.values)[row];
  const isVisible = (row) => classBoxes[data.codes[row]]?.checked !== false
    && marksOf[row].every((at) => !data.marks[at].isTable || markBoxes[at].checked);

  function facts(row, column) {
    const [own, taken] = [data.classes[data.codes[row]].name, data.classes[data.predicted[row]]?.name];
    const value = column?.levels ? column.levels[column.codes[row]] : column?.numbers[row];
    const truth = row < data.fitted ? own : data.newLabels[row - data.fitted];
    return [
      data.classes.length > 1 && truth,
      taken && taken !== truth && (truth ? `taken for ${taken}` : `predicted: ${taken}`),
      ...marksOf[row].map((at) => data.marks[at].name),
      value != null && `${column.name.replace(/:$/, "")}: ${value}`,
    ].filter(Boolean);
  }

  function sought() {
    const text = find.value.trim().toLowerCase();
    const exact = rowNumbers.filter((row) => data.ids[row].toLowerCase() === text);
    return !text ? [] : exact.length ? exact : rowNumbers.filter((row) => data.ids[row].toLowerCase().includes(text));
  }

  function coloured(rows, column, trace) {
    if (!column) {
      return data.classes.map(({ short, colour, symbol }, code) => trace(short, rows.filter((row) => data.codes[row] === code), { color: colour, symbol }));
    }
    const valueOf = (row) => (column.numbers ?? column.codes)[row];
    const unknown = trace("no value", rows.filter((row) => valueOf(row) == null), { color: "#bbb" });
    if (column.levels) {
      const look = (code) => ({ color: data.palette[code % data.palette.length], symbol: data.symbols[code % data.symbols.length] });
      return [unknown, ...column.legend.map((name, code) => trace(name, rows.filter((row) => valueOf(row) === code), look(code)))];
    }
    const known = rows.filter((row) => valueOf(row) != null);
    const colorbar = { title: { text: brief(column.name) }, thickness: 12, len: 0.6, y: 0.3 };
    return [unknown, { ...trace(column.name, known, { color: known.map(valueOf), colorscale: "Viridis", colorbar }), showlegend: false }];
  }

  function draw() {
    if (heldOut && !axes().some(isHeldOut)) heldOut.checked = false;
    const [[x, y], column] = [axes(), data.metadata[colouring.value - 1]];
    const visible = rowNumbers.filter((row) => isVisible(row) && score(x, row) !== null && score(y, row) !== null);
    const size = visible.length > 1000 ? 5 : 8;
    const trace = (name, rows, marker) => ({
      type: "scatter",
      mode: "markers",
      name: plain(name),
      meta: name,
      x: rows.map((row) => score(x, row)),
      y: rows.map((row) => score(y, row)),
      text: rows.map((row) => [`<b>${inLines(data.ids[row])}</b>`, ...facts(row, column).map(plain)].join("<br>")),
      hoverinfo: "text",
      marker: { size, opacity: 0.8, ...marker },
    });
    const rings = data.marks.map((mark, at) => {
      if (mark.isTable && !mark.isNew) return trace(mark.name, [], {}); // fitted rows, which need no ring
      const [symbol, color] = ringOf(mark);
      const rows = visible.filter((row) => markBoxes[at].checked && marksOf[row].includes(at));
      const faint = mark.isTable && rows.length > 150 && { size: size + 3, opacity: 0.2, line: { width: 0.6 } }; // or they would hide the colours
      return trace(mark.name, rows, { symbol, color, size: size + 7, line: { width: 1.2 }, ...faint });
    });
    const found = sought();
    const placed = found.filter((row) => isVisible(row) && score(x, row) !== null && score(y, row) !== null);
    const spotted = trace("found", placed, { symbol: "circle-open", color: "#0b5c99", size: size + 14, line: { width: 2.5 } });
    const told = found.slice(0, 3).map((row) =>
      `${data.ids[row]}: ${[...facts(row, column), ...[x, y].map((axis) => `${axis.name} ${score(axis, row) ?? "–"}`)].join(", ")}${isVisible(row) ? "" : " (hidden)"}.`);
    element("found").textContent = find.value.trim() && !found.length ? "No row in this plot has that id."
      : told.join(" ") + (found.length > 3 ? ` And ${found.length - 3} more.` : "");

    const frame = (axis, range) => ({
      title: { text: isHeldOut(axis) ? `Held-out ${axis.name}` : axis.label },
      zerolinecolor: "#bbb",
      ...(range ? { range: [...range] } : { autorange: true }),
    });
    const layout = {
      xaxis: frame(x, zooms.get(view())?.[0]),
      yaxis: frame(y, zooms.get(view())?.[1]),
      annotations: placed.slice(0, 10).map((row) => ({ x: score(x, row), y: score(y, row), text: plain(data.shortIds[row] ?? data.ids[row]), bgcolor: "#fff", standoff: 10 })),
      showlegend: false,
      width: plot.clientWidth,
      height: plot.clientHeight,
      margin: { l: 55, r: 10, t: 10, b: 50 },
      hovermode: "closest",
      dragmode: drag.value || false,
    };
    const points = coloured(visible, column, trace).filter((own) => own.x.length);
    element("levels").replaceChildren(...points.filter((own) => column && own.showlegend !== false).map(({ meta, marker }) => {
      const entry = make("span");
      entry.append(swatch(marker.symbol ?? "circle", marker.color), meta);
      return entry;
    }));
    classBoxes.forEach((box) => (box.nextSibling.style.visibility = column ? "hidden" : ""));
    return Plotly.react(plot, [...points, ...[...rings, spotted].filter((own) => own.x.length)], layout, { displayModeBar: false });
  }

  // A picture needs a legend of its own. It goes above the plot, where any number of classes fit.
  function picture() {
    const room = 20 * Math.ceil(plot.data.length / 3) + 10;
    const layout = { ...plot.layout, showlegend: true, legend: { orientation: "h", y: 1, yanchor: "bottom", maxheight: room } };
    return Plotly.toImage({ data: plot.data, layout }, { width: 900, height: 520 + room, scale: 3 });
  }

  const ranges = () => [plot.layout.xaxis, plot.layout.yaxis].map(({ range }) => [...range]);
  function move(factor, steps = [0, 0]) {
    zooms.set(view(), ranges().map(([low, high], at) => {
      const [middle, half] = [(low + high) / 2 + (steps[at] * (high - low)) / 6, (factor * (high - low)) / 2];
      return [middle - half, middle + half];
    }));
    draw();
  }
  const showAll = () => { zooms.delete(view()); draw(); };
  const KEYS = {
    "+": () => move(0.7), "=": () => move(0.7), "-": () => move(1 / 0.7), 0: showAll, Escape: () => plot.blur(),
    ArrowLeft: () => move(1, [-1, 0]), ArrowRight: () => move(1, [1, 0]), ArrowUp: () => move(1, [0, 1]), ArrowDown: () => move(1, [0, -1]),
  };
  plot.onkeydown = (event) => {
    if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    KEYS[event.key]();
  };
  plot.onpointerdown = () => plot.focus({ preventScroll: true }); // Plotly keeps a click from doing so
  [element("zoom-in").onclick, element("zoom-out").onclick, element("zoom-all").onclick] = [KEYS["+"], KEYS["-"], showAll];

  find.oninput = () => {
    const isOutside = (row) => zooms.get(view())?.some(([low, high], at) => score(axes()[at], row) < low || score(axes()[at], row) > high);
    return sought().some(isOutside) ? showAll() : draw();
  };
  heldOut?.addEventListener("change", () => {
    const first = data.axes.findIndex((axis) => axis.heldOut); // only discriminants have held-out scores
    if (heldOut.checked && !axes().some(isHeldOut)) [horizontal.value, vertical.value] = [first, data.axes[first + 1] ? first + 1 : 0];
    draw();
  });
  drag.value = matchMedia("(pointer: coarse)").matches ? "" : "zoom";
  drag.onchange = draw;
  element("save-plot").onclick = async () => save(await picture(), "scores.png");
  await draw();
  new ResizeObserver(() => plot.clientWidth && draw()).observe(plot);
  plot.on("plotly_relayout", () => (plot.layout.xaxis.autorange && plot.layout.yaxis.autorange ? zooms.delete(view()) : zooms.set(view(), ranges())));
})();
