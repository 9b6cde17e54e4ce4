const NEAR = "200px"; // a chart is drawn when it comes this close to the screen
const LEAST_SCALE = 0.7; // a chart that would have to shrink more scrolls sideways
const KEPT = 12; // charts that have left the page, so that coming back to one draws nothing
const TOOLS = { displaylogo: false, showTips: false, modeBarButtons: [["zoom2d", "resetScale2d"]] };
const kept = new Map();
let loading;

const library = (address) =>
  (loading ??= new Promise((onload, onerror) => {
    document.head.append(
      Object.assign(document.createElement("script"), { src: address, onload, onerror }),
    );
  }).catch(() => (loading = undefined)));

function template(root) {
  const style = getComputedStyle(root);
  const theme = (name) => style.getPropertyValue(`--st-${name}`);
  const ink = (opacity) => `rgba(${style.color.match(/[\d.]+/g).slice(0, 3)},${opacity})`;
  const font = { color: ink(0.7), family: theme("font"), size: 12 };
  const [paper, rule] = [theme("background-color"), ink(0.1)];
  const axis = (standoff) => ({
    ...{ gridcolor: rule, zerolinecolor: rule, automargin: true },
    ...{ tickfont: font, title: { font: { ...font, size: 13 }, standoff } },
  });
  const layout = {
    ...{ font, paper_bgcolor: paper, plot_bgcolor: paper, margin: { pad: 7 } },
    colorway: theme("chart-categorical-colors").split(","),
    legend: { valign: "top", font: { ...font, color: ink(1) }, title: { side: "top", font } },
    modebar: { bgcolor: paper, color: ink(0.6), activecolor: ink(1) },
    hoverlabel: { bgcolor: paper, bordercolor: ink(0.2), font },
    xaxis: { ...axis(12), showgrid: false, zeroline: false },
    yaxis: axis(12),
  };
  return { layout, data: { scatter: [{ marker: { line: { width: 0 } } }] } };
}

// Plotly draws everything again when it has to widen a margin, so these start with the usual room.
function margins({ margin, legend, showlegend, xaxis, yaxis }, traces) {
  const room = { l: yaxis?.title ? 70 : 0, r: 0, t: 0, b: 0 };
  if (xaxis?.title) Object.assign(room, { r: 18, b: 58 });
  const keys = traces.filter((trace) => trace.showlegend ?? true).length;
  if (legend.y > 1 && (showlegend ?? keys > 1)) room.t = 46;
  if (legend.yref == "container") room.b += 30;
  for (const side in room) room[side] = Math.max(room[side], margin[side]);
  return margin.autoexpand === false ? margin : room;
}

function keep(drawing, plot) {
  if (kept.has(drawing)) Plotly.purge(kept.get(drawing));
  kept.set(drawing, plot);
  for (const [oldest, own] of [...kept].slice(0, -KEPT)) kept.delete(oldest), Plotly.purge(own);
}

function watch(root) {
  const nearby = new IntersectionObserver(
    (seen) => ((root.isNear = seen.at(-1).isIntersecting), root.draw()),
    { root: root.closest("[data-testid=stMain]"), rootMargin: NEAR },
  );
  const resized = new ResizeObserver(() => root.draw());
  const print = () => ((root.isNear = true), root.draw());
  nearby.observe(root);
  resized.observe(root);
  addEventListener("beforeprint", print);
  return () => {
    nearby.disconnect();
    resized.disconnect();
    removeEventListener("beforeprint", print);
    if (root.drawn) keep(root.drawn, root.firstChild);
  };
}

export default function ({ data, parentElement, setTriggerValue }) {
  const loaded = library(data.library);
  if (!data.figure) return;
  const root = parentElement.querySelector(".chart");
  if (!root.drawn) root.style.minHeight = `${data.height}px`;
  root.ariaLabel = data.alt;
  root.ariaBusy = true;

  root.draw = () => {
    if (!root.isNear || !root.clientWidth || !window.Plotly) return;
    const own = { width: Math.max(root.clientWidth, data.minWidth), template: template(root) };
    const drawing = JSON.stringify(own) + data.figure;
    const isNew = root.drawn != (root.drawn = drawing);
    const isKept = isNew && kept.has(drawing);
    if (isKept) Plotly.purge(root.firstChild), root.replaceChildren(kept.get(drawing));
    kept.delete(drawing);
    const plot = root.firstChild;
    const scale = Math.max(root.clientWidth / own.width, LEAST_SCALE);
    const [width, height] = [own.width, data.height].map((size) => `${size * scale}px`);
    Object.assign(plot.style, { width, height, transform: scale < 1 ? `scale(${scale})` : "" });
    root.style.minHeight = height;
    root.ariaBusy = false;
    if (isNew && !isKept) {
      const { traces, layout } = JSON.parse(data.figure);
      Plotly.react(plot, traces, { ...layout, ...own, margin: margins(layout, traces) }, TOOLS);
    }
    plot.removeAllListeners("plotly_click");
    plot.on("plotly_click", ({ points: [{ customdata }] }) => {
      if (data.clickable && customdata != null) setTriggerValue("clicked", customdata);
    });
  };
  loaded.then(() => root.draw());
  return (root.leave ??= watch(root));
}
