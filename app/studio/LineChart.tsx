import {
  Chart,
  ChartDataset,
  Filler,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  LogarithmicScale,
  PointElement,
  ScatterDataPoint,
  Tooltip,
} from "chart.js";
import { useEffect, useRef } from "react";

import { figure } from "./format";

Chart.register(
  Filler,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  LogarithmicScale,
  PointElement,
  Tooltip,
);
Chart.defaults.color = "#7b8696";
Chart.defaults.borderColor = "#7b869626";
Chart.defaults.font.family = "system-ui, sans-serif";
Chart.defaults.font.size = 11;

/** One without a label is left out of the legend. The axis "shade" runs unseen from 0 to 1. */
export type Line = ChartDataset<"line", ScatterDataPoint[]>;

export function LineChart(props: { lines: Line[]; x: string; y: string; logarithmic?: boolean }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const chart = useRef<Chart<"line">>();
  useEffect(() => {
    const ticks = {
      maxTicksLimit: 7,
      maxRotation: 0,
      includeBounds: false,
      callback: (value: string | number) => figure(+value, 6),
    };
    chart.current = new Chart(canvas.current!, {
      type: "line",
      data: { datasets: [] },
      options: {
        animation: false,
        maintainAspectRatio: false,
        elements: { point: { radius: 0 }, line: { borderWidth: 2 } },
        interaction: { mode: "nearest", axis: "x", intersect: false },
        scales: {
          x: {
            type: props.logarithmic ? "logarithmic" : "linear",
            ticks,
            title: { display: true, text: props.x, padding: 0 },
          },
          y: { ticks, title: { display: true, text: props.y } },
          shade: { axis: "y", display: false, min: 0, max: 1 },
        },
        plugins: {
          legend: { align: "end", labels: { boxWidth: 12, filter: (item) => Boolean(item.text) } },
          tooltip: { filter: (item) => item.datasetIndex === 0 || !item.dataset.fill },
        },
      },
    });
    return () => chart.current?.destroy();
  }, [props.x, props.y, props.logarithmic]);
  useEffect(() => {
    const along = props.lines[0]?.data;
    Object.assign(chart.current!.options.scales!.x!, {
      min: along?.at(0)?.x,
      max: along?.at(-1)?.x,
    });
    chart.current!.data.datasets = props.lines;
    chart.current!.update();
  }, [props.lines, props.x, props.y, props.logarithmic]);
  return (
    <div className="chart">
      <canvas ref={canvas} role="img" aria-label={`${props.y} against ${props.x}`} />
    </div>
  );
}
