// A bar chart. Its figures are also in a table, for those who cannot see it.

import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Legend,
  LinearScale,
  Tooltip,
} from "chart.js";
import { useEffect, useRef, useState } from "preact/hooks";
import { Card, Empty } from "./basics.tsx";
import { Table } from "./table.tsx";

Chart.register(BarController, BarElement, CategoryScale, LinearScale, Legend, Tooltip);

const DARK = matchMedia("(prefers-color-scheme: dark)");
const MAX_LABEL_CHARS = 24;
const WINDOW_PIXELS_PER_CHAR = 20;
const COLOURS = {
  good: "#2a9d6f",
  bad: "#e05252",
  waiting: "#d99a1c",
  neutral: "#8a94a6",
  accent: "#4c7ff0",
};

export interface Series {
  name: string;
  colour: keyof typeof COLOURS;
  values: number[];
}

/** A canvas does not follow the style sheet, so it is drawn again when the colour scheme changes. */
function useDarkScheme(): boolean {
  const [isDark, setDark] = useState(DARK.matches);
  useEffect(() => {
    const update = () => setDark(DARK.matches);
    DARK.addEventListener("change", update);
    return () => DARK.removeEventListener("change", update);
  }, []);
  return isDark;
}

export function BarChart({
  title,
  by,
  labels,
  series,
  isSideways,
}: {
  title: string;
  by: string;
  labels: string[];
  series: Series[];
  isSideways?: boolean;
}) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const isDark = useDarkScheme();
  const isEmpty = series.every(({ values }) => values.every((value) => value === 0));

  useEffect(() => {
    if (!canvas.current) return undefined;
    Chart.defaults.color = getComputedStyle(canvas.current).color;
    // Chart.js gives labels half of the width at most, and clips the rest.
    const room = Math.min(MAX_LABEL_CHARS, Math.floor(innerWidth / WINDOW_PIXELS_PER_CHAR));
    const short = (label = "") => (label.length > room ? `${label.slice(0, room)}…` : label);
    const names = {
      stacked: true,
      grid: { display: false },
      ticks: { maxRotation: 0, callback: (index: string | number) => short(labels[Number(index)]) },
    };
    const amounts = { stacked: true, grid: { color: "#8a94a633" }, ticks: { precision: 0 } };
    const chart = new Chart(canvas.current, {
      type: "bar",
      data: {
        labels,
        datasets: series.map(({ name, colour, values }) => ({
          label: name,
          data: values,
          backgroundColor: COLOURS[colour],
          maxBarThickness: 36,
        })),
      },
      options: {
        animation: false,
        maintainAspectRatio: false,
        indexAxis: isSideways ? "y" : "x",
        scales: isSideways ? { x: amounts, y: names } : { x: names, y: amounts },
        plugins: { legend: { position: "bottom", labels: { boxWidth: 12 } } },
      },
    });
    return () => chart.destroy();
  }, [JSON.stringify([labels, series]), isDark]);

  const figures = series.map(({ name, values }) => [
    name,
    (index: number) => values[index]?.toLocaleString(),
  ]);
  return (
    <Card title={title}>
      {isEmpty ? (
        <Empty>Nothing to show yet.</Empty>
      ) : (
        <>
          <div class="chart">
            <canvas
              ref={canvas}
              role="img"
              aria-label={`${title}. The figures follow as a table.`}
            />
          </div>
          <details>
            <summary>The figures</summary>
            <Table
              rows={[...labels.keys()]}
              id={String}
              columns={{ [by]: (index) => labels[index], ...Object.fromEntries(figures) }}
              empty=""
            />
          </details>
        </>
      )}
    </Card>
  );
}
