// The robot from above, to scale, with the map, its trail and the plan.
import { label, surface, ticks } from "./dom.js";

const COLOURS = {
  body: "#8fc7ae", part: "#1f6f54", on: "#1f6f54", off: "#c9d6d0", marked: "#c2571a",
  room: "#f0f3f1", trail: "#9a9a9a", plan: "#2f5fa8", area: "#777",
};
const MAX_TRAIL = 2000;

export class Ground {
  constructor(canvas) {
    this.canvas = canvas;
    this.trail = [];
    this.zoom = 1;
    this.box = [Infinity, Infinity, -Infinity, -Infinity]; // it only grows, so that it holds still
  }

  magnify(factor) {
    this.zoom = Math.min(Math.max(this.zoom * factor, 1 / 64), 64);
  }

  // The place, in metres, of a click.
  place({ offsetX, offsetY }) {
    return { x_m: this.left + offsetX / this.scale, y_m: this.top - offsetY / this.scale };
  }

  draw({ obstacles, area, goal, plan, plans }, { shapes, pose: { point } }) {
    const last = this.trail.at(-1);
    if (!last || Math.hypot(last[0] - point[0], last[1] - point[1]) > 0.003) this.trail.push(point);
    if (this.trail.length > MAX_TRAIL) this.trail = this.trail.filter((_, n) => n % 2 === 0);

    for (const shape of shapes) this.#cover(shape.points, shape.width / 2 + 0.02);
    this.#cover([...obstacles.flat(2), ...(area ?? []), ...(plan?.path ?? [])], 0.02);
    this.#cover([point, goal ?? point], plans ? 0.15 : 0);
    const [pen, width, height] = surface(this.canvas);
    const [x0, y0, x1, y1] = this.box;
    const scale = 0.9 * this.zoom * Math.min(width / (x1 - x0), height / (y1 - y0));
    const centre = this.zoom > 1 ? point : [(x0 + x1) / 2, (y0 + y1) / 2];
    const [left, top] = [centre[0] - width / 2 / scale, centre[1] + height / 2 / scale];
    Object.assign(this, { scale, left, top });
    const pixels = ([x, y]) => [(x - left) * scale, (top - y) * scale];
    const trace = (points) =>
      points.forEach((each, n) => pen[n ? "lineTo" : "moveTo"](...pixels(each)));
    const stroke = ({ kind, points, width = 0, label: text }) => {
      pen.beginPath();
      trace(points);
      if (points.length === 1) pen.lineTo(pixels(points[0])[0] + 0.01, pixels(points[0])[1]);
      pen.lineCap = pen.lineJoin = "round";
      pen.lineWidth = Math.max(width * scale, kind === "marked" ? 3.5 : 1.2);
      pen.strokeStyle = COLOURS[kind];
      pen.stroke();
      const [x, y] = pixels(points[0]);
      if (text) label(pen, text, x, y + pen.lineWidth / 2 + 9, "center", "#222");
    };

    for (const x of ticks(left + 55 / scale, left + (width - 20) / scale, 55 / scale)) {
      pen.fillStyle = "#ececec";
      pen.fillRect(pixels([x, 0])[0], 0, 1, height - 14);
      label(pen, `${x} m`, pixels([x, 0])[0], height - 6, "center");
    }
    for (const y of ticks(top - (height - 22) / scale, top - 6 / scale, 55 / scale)) {
      pen.fillStyle = "#ececec";
      pen.fillRect(52, pixels([0, y])[1], width, 1);
      label(pen, `${y} m`, 48, pixels([0, y])[1], "right");
    }
    pen.fillStyle = "#b9b5ad";
    for (const rings of obstacles) {
      pen.beginPath();
      rings.forEach(trace);
      pen.fill("evenodd");
    }
    if (area) stroke({ kind: "area", points: area });
    stroke({ kind: "trail", points: this.trail });
    shapes.forEach(stroke);
    pen.setLineDash([5, 4]);
    if (plan) stroke({ kind: "plan", points: plan.path, width: 2 / scale });
    pen.setLineDash([]);
    if (goal) stroke({ kind: "plan", points: [goal], width: 10 / scale });
  }

  #cover(points, margin) {
    const box = this.box;
    for (const [x, y] of points) {
      [box[0], box[2]] = [Math.min(box[0], x - margin), Math.max(box[2], x + margin)];
      [box[1], box[3]] = [Math.min(box[1], y - margin), Math.max(box[3], y + margin)];
    }
  }
}
