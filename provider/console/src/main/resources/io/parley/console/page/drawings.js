import { clip, count, href, html, svg, time } from "./dom.js";

const ROW = 58;

function box(x, y, width, title, detail) {
  return [
    svg("title", {}, `${title}: ${detail}`),
    svg("rect", { x, y: y - 23, width, height: 46, rx: 8 }),
    svg("text", { x: x + 12, y: y - 3 }, clip(title, width / 8)),
    svg("text", { x: x + 12, y: y + 14, class: "soft" }, clip(detail, width / 7)),
  ];
}

const curve = (x1, y1, x2, y2) => svg("path", { d: `M${x1} ${y1}C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}` });

// Services on the left, the database in the middle, and where its routes lead on the right.
export function map(database, services, places) {
  const height = Math.max(services.length, places.length, 1) * ROW + 4;
  const middle = height / 2;
  const y = (all, index) => middle + (index - (all.length - 1) / 2) * ROW;
  return svg("svg", { class: "drawing", viewBox: `0 0 1150 ${height}`, role: "group", "aria-label": "Services and routes" },
    services.map((service, i) => svg("a", { href: href("queue", service.queue), class: service.enabled ? "good" : "bad" },
      curve(301, y(services, i), 450, middle),
      box(1, y(services, i), 300, service.name, `${service.queue}: ${count(service.messages)} waiting${service.enabled ? "" : ", disabled"}`))),
    places.map((place, i) => svg("a", { href: href("transmission"), class: { down: "bad", up: "good" }[place.state] ?? "soft" },
      curve(630, middle, 779, y(places, i)),
      box(779, y(places, i), 370, place.services.join(", "), place.state === "unknown" ? place.address : `${place.address} is ${place.state}`))),
    svg("g", {}, box(450, middle, 180, database, "this database")));
}

// Each arrow has a direction, a label, and how far its message has got.
export function sequence(initiator, target, arrows) {
  const height = 90 + arrows.length * 40;
  return svg("svg", { class: "drawing", viewBox: `0 0 1150 ${height}`, role: "group", "aria-label": "Sequence diagram" },
    [[initiator, 200], [target, 950]].map(([side, x]) =>
      svg("g", {}, svg("path", { d: `M${x} 48V${height}`, class: "dashed" }), box(x - 150, 25, 300, side.name, side.detail))),
    arrows.map((arrow, i) => {
      const y = 92 + i * 40;
      const [from, sign] = arrow.forward ? [200, 1] : [950, -1];
      const to = from + sign * (arrow.stuck ? 375 : 750);
      return svg("g", { class: arrow.stuck ? "bad" : arrow.done ? "soft" : "good" },
        svg("path", { d: `M${from} ${y}H${to}m${-9 * sign} -5l${9 * sign} 5l${-9 * sign} 5` }),
        svg("text", { x: from + sign * 16, y: y - 8, "text-anchor": arrow.forward ? "start" : "end" }, clip(arrow.label, 100)));
    }));
}

export function chart(labels) {
  const element = html("div");
  const axis = { stroke: "#7d8c9b", grid: { stroke: "#7d8c9b22" }, ticks: { show: false } };
  const clock = (seconds) => (seconds === null ? "--" : time(seconds * 1000).slice(11, 19));
  const colours = ["#0d9488", "#f59e0b"];
  const plot = new uPlot({
    width: 400, height: 180, axes: [{ ...axis, space: 90, incrs: [1, 2, 5, 10, 15, 30, 60, 120, 300], values: (any, ticks) => ticks.map(clock) }, { ...axis, size: 70 }],
    scales: { y: { range: (any, min, max) => [0, Math.max(1, max ?? 0) * 1.1] } },
    series: [{ value: (any, seconds) => clock(seconds) }, ...labels.map((label, i) => ({ label, stroke: colours[i], fill: colours[i] + "22", width: 2 }))],
  }, [[], ...labels.map(() => [])], element);
  new ResizeObserver(() => element.isConnected && plot.setSize({ width: element.clientWidth, height: 180 })).observe(element);
  return Object.assign(element, { show: (data) => plot.setData(data) });
}
