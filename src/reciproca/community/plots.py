"""Charts of a peer evaluation, as PNG files."""

from pathlib import Path

import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

_TITLES = {
    "ic_precision": "IC precision",
    "ic_recall": "IC recall",
    "ic_f1": "IC F1",
    "rc_precision": "RC precision",
    "rc_recall": "RC recall",
    "rc_f1": "RC F1",
    "success_rate": "Success rate",
    "mae": "MAE",
}


def plot_peers(rows: pl.DataFrame, folder: Path) -> None:
    """Bands and whiskers are 95% intervals."""
    k = min(rows["k"].unique(), key=lambda length: abs(length - 10))
    plain, overall = pl.col("variant") == "", pl.col("group") == "all"
    at_k = rows.filter(k=k)
    charts = {
        "accuracy": _by_length(rows.filter(plain, overall)),
        "newcomers": _newcomers(at_k.filter(plain, ~overall, metric="success_rate"), k),
        "sweeps": _sweeps(at_k.filter(overall, pl.col("variant").str.contains("=")), k),
        "signals": _signals(at_k.filter(overall, model="learned", metric="rc_precision"), k),
    }
    for name, figure in charts.items():
        if figure is not None:
            figure.savefig(folder / f"{name}.png", dpi=120)


def _by_length(rows: pl.DataFrame) -> Figure:
    figure, panels = _figure(2, 4)
    for axes, (metric, title) in zip(panels, _TITLES.items(), strict=True):
        for (model,), line in rows.filter(metric=metric).group_by("model", maintain_order=True):
            _line(axes, line["k"], line, model)
        axes.set(title=title, xlabel="K", xticks=rows["k"].unique().to_list())
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=8, frameon=False)
    return figure


def _newcomers(rows: pl.DataFrame, k: int) -> Figure:
    groups = rows.partition_by("group")
    figure, panels = _figure(1, len(groups))
    for axes, group in zip(panels, groups, strict=True):
        _bars(axes, group["model"], group)
        axes.set(title=f"Success rate at {k}: {group['group'][0]}", xlim=(0, rows["high"].max() or 1))
    return figure


def _sweeps(rows: pl.DataFrame, k: int) -> Figure | None:
    if rows.is_empty():
        return None
    sweeps = rows.partition_by("model")
    figure, panels = _figure(len(sweeps), 3)
    for place, sweep in enumerate(sweeps):
        for axes, metric in zip(panels[3 * place :], ("ic_precision", "rc_precision", "success_rate"), strict=False):
            line = sweep.filter(metric=metric)
            setting, value = line["variant"].str.split_exact("=", 1).struct.unnest()
            _line(axes, value.cast(pl.Float64), line, metric)
            axes.set(title=f"{line['model'][0]}: {_TITLES[metric]} at {k}", xlabel=setting[0])
    return figure


def _signals(rows: pl.DataFrame, k: int) -> Figure | None:
    if rows.height < 2:
        return None
    figure, (axes,) = _figure(1, 1, width=7)
    _bars(axes, rows["variant"].replace("", "all signals"), rows)
    axes.set(title=f"learned: RC precision at {k}")
    return figure


def _figure(rows: int, columns: int, width: float = 3.6) -> tuple[Figure, list[Axes]]:
    figure = Figure((width * columns, 3.2 * rows), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False).flat)
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, panels


def _line(axes: Axes, x: pl.Series, estimates: pl.DataFrame, label: str) -> None:
    axes.plot(x, estimates["value"], marker="o", markersize=4, label=label)
    axes.fill_between(x, estimates["low"], estimates["high"], alpha=0.1)


def _bars(axes: Axes, labels: pl.Series, estimates: pl.DataFrame) -> None:
    value = estimates["value"]
    whiskers = [(value - estimates["low"]).abs(), (estimates["high"] - value).abs()]
    axes.barh(labels.to_list(), value, xerr=whiskers)
    axes.invert_yaxis()
