// Draws the frames that slider.py lays out. Text is only ever set as text, never as markup.
"use strict";
const GRID = 1000;
const FULL_WIDTH = 1060;
const byId = (id) => document.getElementById(id);
const { frames, overview } = JSON.parse(byId("frames").textContent);
const slider = byId("slider");

function shape(parent, name, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.textContent = text;
  parent?.append(element);
  return element;
}

function html(name, properties, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
}

// About `count` round values of an axis, each with its place from 0 to GRID.
function ticks([, low, high], count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= 0.7 * rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => {
    const value = (first + index) * step;
    return [Number(value.toPrecision(12)), (GRID * (value - low)) / (high - low)];
  });
}

function draw(plot, width, height) {
  if (plot.image) return html("img", { src: plot.image, alt: plot.title });
  const svg = shape(null, "svg", { viewBox: `0 0 ${width} ${height}`, role: "img" });
  const [acrossLabel] = plot.across;
  const [upLabel] = plot.up;
  const left = upLabel ? 64 : 8;
  const top = 10 + (plot.title ? 18 : 0) + (plot.legend.length ? 20 : 0);
  const [right, bottom] = [width - 18, height - (acrossLabel ? 38 : 4)];
  const x = (place) => left + ((right - left) * place) / GRID;
  const y = (place) => bottom - ((bottom - top) * place) / GRID;
  const centred = { "text-anchor": "middle" };

  shape(svg, "text", { x: left, y: 14, class: "title" }, plot.title);
  if (upLabel) {
    for (const [value, place] of ticks(plot.up, height / 60)) {
      shape(svg, "line", { x1: left, x2: right, y1: y(place), y2: y(place), class: "grid" });
      shape(svg, "text", { x: left - 6, y: y(place) + 4, "text-anchor": "end" }, value);
    }
    const transform = `translate(12 ${y(GRID / 2)}) rotate(-90)`;
    shape(svg, "text", { transform, ...centred }, upLabel);
  }
  if (acrossLabel) {
    // What runs across is always counted: cycles, turns, steps, samples or agents.
    for (const [value, place] of ticks(plot.across, width / 110)) {
      if (Number.isInteger(value)) shape(svg, "text", { x: x(place), y: bottom + 16, ...centred }, value);
    }
    shape(svg, "text", { x: x(GRID / 2), y: height - 4, ...centred }, acrossLabel);
  }
  let next = left;
  plot.legend.forEach((name, kind) => {
    shape(svg, "circle", { cx: next + 5, cy: 31, r: 5, fill: plot.colours[kind] });
    shape(svg, "text", { x: next + 14, y: 35 }, name);
    next += 26 + 6.5 * name.length;
  });

  if (plot.joined) {
    const points = plot.x.map((place, index) => `${x(place)},${y(plot.y[index])}`).join(" ");
    shape(svg, "polyline", { points, fill: "none", stroke: plot.colours[0], "stroke-width": 1 });
  }
  plot.x.forEach((place, index) => {
    const r = plot.radii.length ? ((bottom - top) * plot.radii[index]) / GRID : plot.joined ? 1.8 : 3;
    const fill = plot.colours[plot.kinds[index] ?? 0];
    shape(svg, "circle", { cx: x(place), cy: y(plot.y[index]), r, fill, "fill-opacity": 0.9 });
  });
  if (plot === overview) {
    const at = x(plot.x[slider.valueAsNumber]);
    shape(svg, "line", { x1: at, x2: at, y1: top, y2: bottom, class: "cursor" });
  }
  return svg;
}

function show() {
  const { label, facts, plots } = frames[slider.valueAsNumber];
  Object.assign(byId("position"), { textContent: label, title: label });
  slider.setAttribute("aria-valuetext", label);
  byId("facts").replaceChildren(
    ...facts.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))),
  );
  byId("plots").replaceChildren(...plots.map((plot) => draw(plot, FULL_WIDTH / plots.length, 340)));
  if (overview) byId("overview").replaceChildren(draw(overview, FULL_WIDTH, 140));
}

let timer = null;

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function play() {
  if (slider.value === slider.max) slider.value = 0;
  byId("play").textContent = "Pause";
  show();
  timer = setInterval(() => {
    slider.stepUp();
    show();
    if (slider.value === slider.max) pause();
  }, overview ? 200 : 1200);
}

byId("play").addEventListener("click", () => (timer ? pause() : play()));
slider.addEventListener("input", () => {
  pause();
  show();
});
show();
