const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("table-data").textContent);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function swatch(colour) {
  return element("i", { className: "swatch", style: `background: ${colour}` });
}

const plot = (() => {
  const { first, step, points } = data.axis;
  const WHOLE = [first, first + step * (points - 1)];
  const NARROWEST = 10 * step;
  const MARGIN = { side: 18, top: 18, bottom: 42 };
  const REFERENCE_COLOURS = ["#d55e00", "#0072b2", "#009e73"];
  const svg = byId("plot");
  const packed = { spectrum: byId("spectrum-data").textContent, reference: byId("reference-data").textContent };
  let view = WHOLE;
  let curves = [];
  let dragStart = null;

  // Two characters a point, and 0 where nothing was measured. Only the row in view is unpacked.
  function unpack(kind, row) {
    const digit = (at) => data.digits.indexOf(packed[kind][2 * row * points + at]);
    return Array.from({ length: points }, (_, i) => 64 * digit(2 * i) + digit(2 * i + 1) || NaN);
  }

  // Takes off a rubber-band baseline: the lower convex hull.
  function levelled(values) {
    const slope = (from, to) => (values[to] - values[from]) / (to - from);
    const hull = [];
    values.forEach((value, i) => {
      if (Number.isNaN(value)) return;
      while (hull.length > 1 && slope(hull.at(-2), i) <= slope(hull.at(-2), hull.at(-1))) hull.pop();
      hull.push(i);
    });
    const level = values.map(() => NaN);
    hull.slice(1).forEach((to, corner) => {
      const from = hull[corner];
      for (let i = from; i <= to; i++) level[i] = values[i] - values[from] - slope(from, to) * (i - from);
    });
    return level;
  }

  function shape(tag, attributes, text = "") {
    const made = document.createElementNS(svg.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.textContent = text;
    return svg.appendChild(made);
  }

  const innerWidth = () => svg.clientWidth - 2 * MARGIN.side;
  const xOf = (wavenumber) => MARGIN.side + innerWidth() * (view[1] - wavenumber) / (view[1] - view[0]);
  function wavenumberAt(event) {
    const share = (event.clientX - svg.getBoundingClientRect().left - MARGIN.side) / innerWidth();
    return view[1] - Math.min(1, Math.max(0, share)) * (view[1] - view[0]);
  }

  function drawAxis(floor) {
    const gap = [5, 10, 20, 50, 100, 200, 500].find((size) => xOf(0) - xOf(size) > 55) ?? 1000;
    for (let tick = Math.ceil(view[0] / gap) * gap; tick <= view[1]; tick += gap) {
      shape("line", { x1: xOf(tick), x2: xOf(tick), y1: MARGIN.top, y2: floor + 4 });
      shape("text", { x: xOf(tick), y: floor + 18, class: "tick" }, tick);
    }
    shape("text", { x: svg.clientWidth / 2, y: floor + 36 }, "Wavenumber (cm⁻¹)");
  }

  function drawCurve(curve, floor, height) {
    const start = Math.ceil((view[0] - first) / step);
    const values = (byId("level").checked ? curve.level : curve.raw).slice(start, Math.floor((view[1] - first) / step) + 1);
    const measured = values.filter(Number.isFinite);
    const low = Math.min(...measured);
    const span = Math.max(...measured) - low || 1;
    const strokes = values.map((value, i) => Number.isNaN(value) ? "" :
      `${Number.isFinite(values[i - 1]) ? "L" : "M"}${xOf(first + step * (start + i)).toFixed(1)} ${(floor - height * (value - low) / span).toFixed(1)}`);
    shape("path", { d: strokes.join(""), stroke: curve.colour, "stroke-width": curve.width, opacity: curve.opacity });
  }

  function draw() {
    svg.replaceChildren();
    const floor = svg.clientHeight - MARGIN.bottom;
    const shown = curves.filter((curve) => curve.toggle.checked).reverse();
    const stacked = byId("stack").checked;
    const height = (floor - MARGIN.top) / (stacked ? shown.length : 1);
    drawAxis(floor);
    shown.forEach((curve, i) => drawCurve(curve, floor - (stacked ? i * height : 0), 0.97 * height));
    shape("rect", { id: "band", y: MARGIN.top, height: floor - MARGIN.top });
    shape("text", { id: "readout", y: 12 });
  }

  function zoom(centre, width) {
    const half = Math.min(Math.max(width, NARROWEST), WHOLE[1] - WHOLE[0]) / 2;
    const middle = Math.min(Math.max(centre, WHOLE[0] + half), WHOLE[1] - half);
    view = [middle - half, middle + half];
    draw();
  }
  const zoomBy = (factor) => zoom((view[0] + view[1]) / 2, (view[1] - view[0]) / factor);

  svg.onpointerdown = (event) => {
    dragStart = wavenumberAt(event);
    svg.setPointerCapture(event.pointerId);
  };
  svg.onpointermove = (event) => {
    const here = wavenumberAt(event);
    byId("readout").textContent = Math.round(here);
    byId("readout").setAttribute("x", xOf(here));
    if (dragStart === null) return;
    byId("band").setAttribute("x", xOf(Math.max(here, dragStart)));
    byId("band").setAttribute("width", Math.abs(xOf(here) - xOf(dragStart)));
  };
  svg.onpointerup = (event) => {
    const [from, to] = [dragStart, wavenumberAt(event)];
    dragStart = null;
    byId("band").setAttribute("width", 0);
    if (from !== null && Math.abs(xOf(to) - xOf(from)) > 5) zoom((from + to) / 2, Math.abs(to - from));
  };
  svg.onpointercancel = () => { dragStart = null; draw(); };
  svg.ondblclick = byId("zoom-reset").onclick = () => zoomBy(0);
  byId("zoom-in").onclick = () => zoomBy(2);
  byId("zoom-out").onclick = () => zoomBy(0.5);
  byId("level").onchange = byId("stack").onchange = window.onresize = draw;

  function curve(raw, label, colour, width, opacity) {
    const toggle = element("input", { type: "checkbox", checked: true, onchange: draw });
    const legend = element("label", {}, toggle, " ", swatch(colour), label);
    return { raw, level: levelled(raw), colour, width, opacity, toggle, legend };
  }

  // `candidates` are the best classes, each with the row of its nearest reference.
  function show(row, candidates) {
    curves = [
      curve(unpack("spectrum", row), "Measured", "#1c2530", 1.5, 1),
      ...candidates.map(({ reference, label }, rank) =>
        curve(unpack("reference", reference), label, REFERENCE_COLOURS[rank], rank ? 1 : 1.3, rank ? 0.55 : 0.9)),
    ];
    byId("curves").replaceChildren(...curves.map(({ legend }) => legend));
    draw();
  }

  return { show };
})();
