// Draws the page of a profile. Names and source only ever become text nodes or text on a canvas.
/* global document, window, requestAnimationFrame */

const byId = (id) => document.getElementById(id);
const profile = JSON.parse(byId("profile").textContent);
const drawing = JSON.parse(byId("drawing").textContent);
const { concepts } = profile;
const length = Math.max(profile.wall_seconds, 1e-9);

const rowHeight = 18;
const mostRows = 12;
const mostBands = 12;
const mutedInk = "#808080";

/** The part of the run that the timeline shows, in seconds. */
let view = { from: 0, to: length };
/** The concept that was clicked. */
let chosen;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Steps of the golden angle keep the largest concepts far apart. */
function colourOf(index, alpha = 1) {
  const hue = (210 + index * 137.5) % 360;
  return concepts[index].name === "unmarked" ? `rgb(170 170 170 / ${alpha})` : `hsl(${hue} 65% ${62 + (index % 3) * 5}% / ${alpha})`;
}

const inkOf = (index) => colourOf(index, chosen === undefined || chosen === index ? 1 : 0.2);
const percent = (share) => `${(100 * share).toFixed(1)}%`;

/** Three digits, or as many as tell it from a time that is `step` away. */
function duration(seconds, step = seconds / 100) {
  if (seconds === 0) return "0";
  const [unit, size] = [["s", 1], ["ms", 1e-3], ["µs", 1e-6]].find(([, least]) => seconds >= least) ?? ["ns", 1e-9];
  return `${(seconds / size).toFixed(Math.min(9, Math.max(0, Math.ceil(-Math.log10(step / size) - 1e-9))))} ${unit}`;
}

/** Clears the canvas, with a pixel for each of the screen's. */
function surface(canvas, height, width = canvas.clientWidth) {
  const scale = window.devicePixelRatio;
  canvas.style.height = `${height}px`;
  Object.assign(canvas, { width: width * scale, height: height * scale });
  const pen = Object.assign(canvas.getContext("2d"), { font: "12px system-ui, sans-serif", textBaseline: "middle" });
  pen.scale(scale, scale);
  return { pen, width };
}

function drawTicks(pen, width, top, { from, to }) {
  const rough = ((to - from) * 110) / width;
  const step = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(rough))).find((size) => size >= rough);
  pen.fillStyle = mutedInk;
  for (let tick = Math.ceil(from / step); tick * step < to; tick++) {
    const x = ((tick * step - from) / (to - from)) * width;
    const label = duration(tick * step, step);
    pen.fillRect(x, top, 1, rowHeight);
    if (x + 4 + pen.measureText(label).width < width) pen.fillText(label, x + 4, top + rowHeight / 2);
  }
}

function showTips(target, textAt) {
  const tip = byId("tip");
  target.addEventListener("pointermove", (event) => {
    tip.textContent = textAt(event.offsetX / target.clientWidth, event.offsetY) ?? "";
    tip.hidden = !tip.textContent;
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, window.innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${event.clientY + 14}px`;
  });
  target.addEventListener("pointerleave", () => (tip.hidden = true));
}

// The timeline

/** Spans in rows by their depth. Each thread's own span is the first row. */
function rowsOf(numbers) {
  const rows = [];
  const ends = [];
  for (let at = 0; at < numbers.length; at += 3) {
    const [start, ticks, index] = numbers.slice(at, at + 3);
    while (ends.length > 0 && ends.at(-1) <= start) ends.pop();
    const span = { start: start * drawing.secondsPerTick, end: (start + ticks) * drawing.secondsPerTick, index };
    if (ends.length < mostRows) (rows[ends.length] ??= []).push(span);
    ends.push(start + ticks);
  }
  return rows;
}

const lanes = drawing.lanes.map((numbers, index) => ({
  rows: rowsOf(numbers),
  thread: profile.threads[index],
  canvas: element("canvas", { role: "img", ariaLabel: `Timeline of ${profile.threads[index].name}` }),
}));

/** A short span of a thinned timeline stands for the time around the point that it crosses. */
function shownExtent({ start, end }, step, pixel) {
  if (step === 0 || end - start >= step || step > 4 * pixel) return [start, end];
  return [start, start + step];
}

function drawLane({ rows, thread, canvas }, wanted) {
  const { pen, width } = surface(canvas, Math.max(rows.length, 1) * rowHeight, wanted);
  const pixel = (view.to - view.from) / width;
  rows.forEach((row, depth) => {
    let drawnTo = 0;
    for (const span of row) {
      if (span.end < view.from || span.start > view.to) continue;
      const [start, end] = shownExtent(span, thread.thinned_to_seconds, pixel).map((time) => (time - view.from) / pixel);
      const left = Math.max(Math.round(start), drawnTo);
      // One that is under a pixel is drawn if it holds a pixel's middle, so that colours keep their shares.
      const right = Math.min(row.length < width / 2 ? Math.max(Math.round(end), left + 1) : Math.round(end), width);
      if (right <= left) continue;
      drawnTo = right;
      pen.fillStyle = inkOf(span.index);
      pen.fillRect(left, depth * rowHeight, right - left - (right - left > 3), rowHeight - 1);
      const { name } = concepts[span.index];
      if (right - left < 24 || pen.measureText(name).width > right - left - 8) continue;
      pen.fillStyle = "#000";
      pen.fillText(name, left + 4, (depth + 0.5) * rowHeight);
    }
  });
}

function drawTimeline() {
  const width = byId("lanes").clientWidth;
  byId("axis").style.width = `${width}px`;
  drawTicks(surface(byId("axis"), rowHeight, width).pen, width, 0, view);
  for (const lane of lanes) drawLane(lane, width);
  const step = (view.to - view.from) / 100;
  byId("view").textContent = `Showing ${duration(view.from, step)} to ${duration(view.to, step)}.`;
}

let isDrawPlanned = false;

function show(from, seconds) {
  const start = Math.min(Math.max(from, 0), length - seconds);
  view = { from: start, to: start + seconds };
  if (isDrawPlanned) return;
  isDrawPlanned = true;
  requestAnimationFrame(() => {
    isDrawPlanned = false;
    drawTimeline();
  });
}

/** The time at `anchor`, from 0 at the left to 1, stays where it is. */
function zoom(factor, anchor = 0.5) {
  const before = view.to - view.from;
  const after = Math.min(Math.max(before * factor, 1e-7), length);
  show(view.from + anchor * (before - after), after);
}

function buildTimeline() {
  for (const { rows, thread, canvas } of lanes) {
    const step = thread.thinned_to_seconds;
    const thinning = step ? `, thinned: stretches under ${duration(step)} are a sample` : "";
    byId("lanes").append(element("p", {}, thread.name + thinning), canvas);
    showTips(canvas, (x, y) => {
      const time = view.from + x * (view.to - view.from);
      const slack = (view.to - view.from) / canvas.clientWidth;
      const span = rows[Math.floor(y / rowHeight)]?.find(({ start, end }) => start - slack <= time && time <= end + slack);
      return span && `${concepts[span.index].name}\n${duration(span.end - span.start)}, from ${duration(span.start)}`;
    });
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      zoom(1.002 ** event.deltaY, event.offsetX / canvas.clientWidth);
    });
    canvas.addEventListener("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
    canvas.addEventListener("pointermove", (event) => {
      const seconds = view.to - view.from;
      if (event.buttons) show(view.from - (event.movementX / canvas.clientWidth) * seconds, seconds);
    });
  }
  for (const [id, factor] of [["zoom-in", 0.25], ["zoom-out", 4], ["zoom-all", Infinity]]) {
    byId(id).addEventListener("click", () => {
      zoom(factor);
      drawTimeline();
    });
  }
}

// Share over time

const slices = drawing.slices.map((parts) => {
  const sum = parts.reduce((all, [, seconds]) => all + seconds, 0);
  return parts.map(([index, seconds]) => ({ index, share: seconds / sum }));
});

function drawHistory() {
  const height = 150;
  const { pen, width } = surface(byId("history"), height + rowHeight);
  slices.forEach((parts, at) => {
    const [left, right] = [at, at + 1].map((edge) => Math.round((edge * width) / slices.length));
    let bottom = height;
    for (const { index, share } of parts) {
      pen.fillStyle = inkOf(index);
      pen.fillRect(left, (bottom -= share * height), right - left, share * height);
    }
  });
  drawTicks(pen, width, height, { from: 0, to: length });
}

function historyTip(x) {
  const parts = (slices[Math.floor(x * slices.length)] ?? []).toSorted((a, b) => b.share - a.share).slice(0, mostBands);
  return [duration(x * length), ...parts.map(({ index, share }) => `${percent(share)} ${concepts[index].name}`)].join("\n");
}

// The source

/** For each line, the innermost place that holds it. */
function ownersOf(file, lineCount) {
  const places = concepts.flatMap((one, index) => one.places.filter((place) => place.file === file).map((place) => ({ ...place, index })));
  const owners = new Array(lineCount);
  for (const place of places.sort((a, b) => b.end_line - b.line - (a.end_line - a.line) || a.self_seconds - b.self_seconds))
    owners.fill(place, place.line - 1, place.end_line);
  return owners;
}

function sourceBlock(lines, first, place) {
  const numbers = lines.map((_, at) => first + at + 1).join("\n");
  const block = element("div", {}, element("pre", {}, numbers), element("pre", {}, `${lines.join("\n")} `));
  block.style.containIntrinsicHeight = `auto ${lines.length * 1.4}em`;
  if (!place) return block;
  const { name } = concepts[place.index];
  Object.assign(block.style, { background: colourOf(place.index, 0.22), borderColor: colourOf(place.index) });
  block.title = name;
  block.dataset.line = first + 1;
  if (place.line === first + 1) block.append(element("b", {}, `${name} (${percent(place.self_seconds / profile.thread_seconds)})`));
  return block;
}

function showSource(file, line = 0) {
  const source = drawing.sources.find((each) => each.file === file);
  if (!source) return;
  byId("files").value = file;
  const lines = source.text.replace(/^\uFEFF|\r?\n$/g, "").split(/\r\n|\r|\n/);
  const owners = ownersOf(file, lines.length);
  const blocks = document.createDocumentFragment();
  for (let first = 0, end = 1; first < lines.length; first = end++) {
    while (end < lines.length && end - first < 200 && owners[end] === owners[first]) end++;
    blocks.append(sourceBlock(lines.slice(first, end), first, owners[first]));
  }
  byId("source").replaceChildren(blocks);
  const target = [...byId("source").children].find((block) => Number(block.dataset.line) >= line);
  byId("source").scrollTop = line && target ? target.offsetTop - 60 : 0;
}

function buildSource() {
  byId("files").append(...drawing.sources.map(({ file }) => element("option", { value: file }, file)));
  byId("files").addEventListener("change", (event) => showSource(event.target.value));
  byId("files").hidden = drawing.sources.length === 0;
  byId("source").append(element("p", { className: "quiet" }, " The trace holds no source."));
  const place = concepts.flatMap(({ places }) => places)[0];
  showSource(place?.file ?? drawing.sources[0]?.file, place?.line);
}

// The shares

function choose(index, row) {
  chosen = chosen === index ? undefined : index;
  document.querySelector(".chosen")?.classList.remove("chosen");
  row.classList.toggle("chosen", chosen === index);
  const [place] = concepts[index].places;
  if (place && chosen === index) showSource(place.file, place.line);
  drawCharts();
}

function shareRow(one, index) {
  const [swatch, bar] = [element("i"), element("div", { className: "bar" })];
  swatch.style.background = bar.style.background = colourOf(index);
  bar.style.width = percent(one.share);
  const count = one.count ? one.count.toLocaleString("en") : "";
  const cells = [[swatch, one.name], [percent(one.share)], [bar], [duration(one.self_seconds)], [duration(one.total_seconds)], [count]];
  const row = element("tr", { title: "Click to pick it out below" }, ...cells.map((parts) => element("td", {}, ...parts)));
  row.addEventListener("click", () => choose(index, row));
  return row;
}

function drawCharts() {
  drawTimeline();
  drawHistory();
}

byId("shares").tBodies[0].append(...concepts.map(shareRow));
buildTimeline();
buildSource();
showTips(byId("history"), historyTip);
drawCharts();
window.addEventListener("resize", drawCharts);
