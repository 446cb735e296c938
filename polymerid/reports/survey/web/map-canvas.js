/**
 * A map to zoom, move, click and draw on, and its scale bar. Lengths are in µm, or else in pixels.
 * The points that it takes and gives are [x, y] in the map's pixels.
 */

import { h } from "dom";
import { typed } from "format";
import { MapPicture } from "map-picture";
import { FONT, INK } from "pictures";

const CLICK_REACH = 6; // Screen pixels, within which a click finds a particle and does not drag.
const LARGEST_PIXEL = 60;
const FINE_OUTLINES = 2.5; // From so many screen pixels to one of the map, outlines are lines.
const [KEY_WIDTH, KEY_LINE, SAVED_DENSITY] = [280, 18, 3];
const KEY_STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const PEN = "#d6008f";

/** `clicked` is called with the point, the number of the particle there or 0, and the event. */
export function mapCanvas(label, clicked) {
  const canvas = h("canvas", {
    tabindex: 0,
    role: "application",
    "aria-label": label,
    onkeydown,
    onpointerdown,
    onpointermove,
    onpointerup,
    onpointercancel: () => (drag = null),
  });
  const scaleBar = h("span.scale-bar");
  const element = h(".map-canvas", canvas);
  let map; // Its columns and rows.
  let picture; // Its particles, if it has labels.
  let painting; // What `picture` was last painted for.
  let backdrop;
  let pixel; // The width and height of one.
  let unit;
  let colourOf = () => INK;
  let marked = [];
  let pins = [];
  let view; // The point in the middle, and how many times larger than the whole map it is shown.
  let drag;
  let sketch; // What is being drawn: its `points`, whether it `isLine`, and what is `done` with it.
  let measured = [0, 0];

  const size = () => measured;
  const extent = () => [map.columns * pixel[0], map.rows * pixel[1]];
  const fit = () => Math.min(...size().map((side, axis) => (side - 16) / extent()[axis]));
  const scale = () => fit() * view.zoom;
  const onScreen = (point) =>
    point.map((at, axis) => (at * pixel[axis] - view.middle[axis]) * scale() + size()[axis] / 2);
  const onMap = (point) =>
    point.map((at, axis) => ((at - size()[axis] / 2) / scale() + view.middle[axis]) / pixel[axis]);
  const pointOf = (event) => [event.offsetX, event.offsetY];
  const distance = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]);

  function draw() {
    const [width, height] = size();
    if (!width) return;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    scaleBar.hidden = !map;
    if (!map) return;
    view.middle = view.middle.map((at, axis) => {
      const half = Math.min(extent()[axis], (size()[axis] - 16) / scale()) / 2;
      return Math.min(Math.max(at, half), extent()[axis] - half);
    });
    const pen = painted(canvas, devicePixelRatio);
    const [frames, drawn] = [new Path2D(), new Path2D()];
    for (const box of marked.map((number) => picture?.boxes.get(number)).filter(Boolean)) {
      const [from, to] = [onScreen([box.left, box.top]), onScreen([box.right, box.bottom])];
      frames.rect(from[0] - 5, from[1] - 5, to[0] - from[0] + 10, to[1] - from[1] + 10);
    }
    for (const point of sketch?.points ?? []) drawn.lineTo(...onScreen(point));
    for (const [x, y] of [...pins, ...(sketch?.points.slice(0, 1) ?? [])].map(onScreen)) {
      drawn.moveTo(x + 4, y);
      drawn.arc(x, y, 4, 0, 2 * Math.PI);
    }
    stroke(pen, [
      [INK, frames],
      [PEN, drawn],
    ]);
    if (pins.length > 1) numberPins(pen);
    scaleBar.textContent = bar().words;
    scaleBar.style.width = `${(100 * bar().width) / width}%`;
  }

  function numberPins(pen) {
    Object.assign(pen, { font: `bold 14px ${FONT.family}`, fillStyle: PEN });
    Object.assign(pen, { strokeStyle: "#fff", lineWidth: 3.5 });
    for (const [index, [x, y]] of pins.map(onScreen).entries()) {
      pen.strokeText(index + 1, x + 7, y - 5);
      pen.fillText(index + 1, x + 7, y - 5);
    }
  }

  /** Paths by their colours. White under them keeps them in view on any picture. */
  function stroke(pen, paths) {
    pen.lineCap = pen.lineJoin = "round";
    for (const [, path] of paths)
      Object.assign(pen, { strokeStyle: "#fff", lineWidth: 3.5 }).stroke(path);
    for (const [strokeStyle, path] of paths)
      Object.assign(pen, { strokeStyle, lineWidth: 2 }).stroke(path);
  }

  /** Paint what is in view, at so many of the canvas's pixels to one of the screen's. */
  function painted(target, density) {
    const pen = target.getContext("2d");
    const [wide, high] = pixel.map((side) => side * scale());
    const part = !backdrop ? "all" : wide < FINE_OUTLINES ? "rim" : "none";
    pen.scale(density, density);
    pen.save();
    pen.transform(wide, 0, 0, high, ...onScreen([0, 0]));
    pen.rect(0, 0, map.columns, map.rows);
    Object.assign(pen, { fillStyle: "#fff", imageSmoothingQuality: "medium" }).fill();
    pen.clip();
    pen.imageSmoothingEnabled = wide * density < 1;
    if (backdrop) {
      pen.save();
      pen.transform(...backdrop.placement);
      pen.imageSmoothingEnabled ||= !backdrop.limits.length;
      pen.drawImage(backdrop.image, 0, 0);
      pen.restore();
    }
    if (picture) {
      if (painting !== part) picture.paint(colourOf, part);
      painting = part;
      pen.drawImage(picture.canvas, 0, 0);
    }
    pen.restore();
    if (picture && part === "none")
      stroke(pen, picture.outlines(colourOf, onMap([0, 0]), onMap(size()), onScreen));
    return pen;
  }

  function bar() {
    const most = Math.min(size()[0] / 4, KEY_WIDTH - 24) / scale();
    const decade = 10 ** Math.floor(Math.log10(most));
    const length = [5, 2, 1].map((step) => step * decade).find((length) => length <= most);
    return { words: `${typed(length)} ${unit}`, width: length * scale() };
  }

  /** What is in view as a PNG, beside its scale and a key of these `{ label, colour }`. */
  function toPng(names) {
    if (!map) return null;
    const [width, height] = size();
    const whole = [width + KEY_WIDTH, Math.max(height, KEY_LINE * (names.length + 4))];
    const saved = h("canvas", {
      width: whole[0] * SAVED_DENSITY,
      height: whole[1] * SAVED_DENSITY,
    });
    const pen = painted(saved, SAVED_DENSITY);
    const box = (colour, ...place) => Object.assign(pen, { fillStyle: colour }).fillRect(...place);
    const write = (text, x, y) =>
      Object.assign(pen, { fillStyle: INK }).fillText(text, x, y, KEY_WIDTH - 40);
    pen.font = `12px ${FONT.family}`;
    box("#fff", width, 0, ...whole);
    box("#fff", 0, height, ...whole);
    box(INK, width + 12, KEY_LINE + 6, bar().width, 4);
    write(bar().words, width + 12, KEY_LINE);
    for (const [line, { label, colour }] of names.entries()) {
      box(colour, width + 12, KEY_LINE * (line + 3) - 10, 11, 11);
      write(label, width + 30, KEY_LINE * (line + 3));
    }
    pen.globalCompositeOperation = "destination-over";
    box("#e6eaef", 0, 0, ...whole);
    return saved.toDataURL();
  }

  function isInView({ left, top, right, bottom }) {
    const [from, to] = [onScreen([left, top]), onScreen([right, bottom])];
    return size().every((side, axis) => to[axis] >= 0 && from[axis] <= side);
  }

  /** Zoom about a point of the screen, or else the marked particle. A factor of 0 shows the whole map. */
  function zoom(factor, point) {
    if (!map) return;
    const box = picture?.boxes.get(marked[0]);
    const isFollowed = box && isInView(box);
    const before = point ? onMap(point) : null;
    view.zoom = Math.max(1, Math.min(view.zoom * factor, LARGEST_PIXEL / pixel[0] / fit()));
    if (before) return shift(onScreen(before).map((at, axis) => at - point[axis]));
    if (isFollowed) centreOn(box);
    draw();
  }

  function centreOn({ left, right, top, bottom }) {
    view.middle = [((left + right) / 2) * pixel[0], ((top + bottom) / 2) * pixel[1]];
  }

  function shift(by) {
    view.middle = view.middle.map((at, axis) => at + by[axis] / scale());
    draw();
  }

  const numberAt = (point, reach = CLICK_REACH) =>
    picture?.near(...onMap(point), reach / scale() / pixel[0]) ?? 0;

  function onpointerdown(event) {
    if (!map || event.button) return;
    canvas.setPointerCapture(event.pointerId);
    drag = { last: pointOf(event), distance: 0 };
    sketch?.points.push(onMap(pointOf(event)));
  }

  function onpointermove(event) {
    if (!map) return;
    const point = pointOf(event);
    canvas.style.cursor =
      drag && !sketch ? "grabbing" : !sketch && numberAt(point) ? "pointer" : "";
    if (!drag) return;
    const by = drag.last.map((at, axis) => at - point[axis]);
    drag = { last: point, distance: drag.distance + Math.hypot(...by) };
    if (!sketch) return shift(by);
    if (drag.distance < CLICK_REACH) return;
    if (sketch.isLine) sketch.points.splice(1);
    sketch.points.push(onMap(point));
    draw();
  }

  function onpointerup(event) {
    if (!drag) return;
    const [point, isClick] = [pointOf(event), drag.distance < CLICK_REACH];
    drag = null;
    if (sketch) return goOnDrawing(isClick);
    if (isClick) clicked(onMap(point), numberAt(point), event);
  }

  /** A drag is a whole outline. Clicks are its corners, until one meets the first or the last. */
  function goOnDrawing(isClick) {
    const corners = sketch.points.map(onScreen);
    const isBack = (corner) => distance(corner, corners.at(-1)) < CLICK_REACH;
    const isClosed = corners.length > 3 && [corners[0], corners.at(-2)].some(isBack);
    if (sketch.isLine ? corners.length > 1 : !isClick || isClosed)
      sketch.done(sketch.points.splice(0));
    draw();
  }

  function onkeydown(event) {
    const step = KEY_STEPS[event.key];
    if (!map || !(step || event.key === "Enter")) return;
    event.preventDefault();
    const middle = size().map((side) => side / 2);
    if (step) shift(step.map((sign) => 60 * sign));
    else clicked(onMap(middle), numberAt(middle, Math.min(...middle)), event);
  }

  const onwheel = (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), pointOf(event));
  };
  canvas.addEventListener("wheel", onwheel, { passive: false });
  new ResizeObserver(() => {
    if (!element.clientWidth || matchMedia("print").matches) return;
    measured = [element.clientWidth, element.clientHeight];
    draw();
  }).observe(element);

  return {
    element,
    scaleBar,
    zoom,
    toPng,
    view: () => view,
    /** `wanted` may have the runs of the view "map". `from` is an earlier `view` of it. */
    open(wanted, from) {
      [map, picture, painting] = [wanted, wanted?.labels && new MapPicture(wanted), null];
      if (map) {
        [pixel, unit] = map.pixel ? [map.pixel, "µm"] : [[1, 1], "pixels"];
        view = from ?? { zoom: 1, middle: extent().map((side) => side / 2) };
      }
      draw();
    },
    /** Put a `loaded` picture under the particles, which become outlines. */
    underlay(wanted) {
      backdrop = wanted;
      draw();
    },
    colour(colours) {
      [colourOf, painting] = [colours, null];
      draw();
    },
    /** Put a frame around these particles, and bring a single one into view. */
    mark(numbers) {
      marked = numbers;
      const box = numbers.length === 1 && picture?.boxes.get(numbers[0]);
      if (box && !isInView(box)) centreOn(box);
      draw();
    },
    pin(points) {
      pins = points;
      draw();
    },
    /** With `{ isLine, done(points) }`, the pointer draws. With null, it clicks and moves again. */
    sketch(wanted) {
      sketch = wanted ? { ...wanted, points: [] } : null;
      draw();
    },
  };
}
