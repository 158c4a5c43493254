"""Bar charts in plain HTML and CSS, whose text keeps its size on a screen of any width."""

import math
from collections.abc import Mapping, Sequence
from html import escape

_GRID_STEPS, _MAX_LABELS = 4, 8
_MAX_SPACED_BARS = 45  # the gaps between more would fall on pixels unevenly, and make stripes

STYLE = """
figure { margin: 0; }
figcaption { display: flex; flex-wrap: wrap; gap: 0 1rem; align-items: baseline; margin-bottom: 1.2rem; }
figcaption b { margin-right: auto; font-weight: 600; }
figcaption span { color: var(--faint); font-size: .8rem; }
figcaption i { display: inline-block; width: .7em; height: .7em; margin-right: .4em; border-radius: 2px; }
.all { background: var(--all); }
.looked { background: var(--looked); }
.plot { position: relative; display: flex; height: 10rem; margin: 0 .6rem 1.6rem 2.8rem;
  font-size: .72rem; color: var(--faint); }
.grid { position: absolute; left: 0; right: 0; border-top: 1px solid var(--line); }
.grid span { position: absolute; right: 100%; padding-right: .5rem; transform: translateY(-55%); }
.bar { position: relative; flex: 1; }
.bar:hover { background: var(--line); }
.bar i { position: absolute; bottom: 0; left: 50%; width: min(78%, 4rem); transform: translateX(-50%);
  border-radius: 2px 2px 0 0; }
.bar span { position: absolute; top: 100%; left: 50%; transform: translate(-50%, .3rem); white-space: nowrap; }
.apart .bar i { width: min(40%, 2rem); transform: translateX(-100%); }
.apart .bar i + i { transform: none; }
.dense .bar i { width: calc(100% + .5px); border-radius: 0; transform: translateX(-50%); }
@media (max-width: 30rem) { .bar .minor { display: none; } }
"""


def _grid_step(highest: float) -> int:
    """The smallest round whole number whose steps reach the highest bar."""
    least = max(highest / _GRID_STEPS, 1)
    power = 10 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 3, 5, 10) if power * factor >= least)


def bar_chart(
    title: str,
    labels: Sequence[str],
    series: Mapping[tuple[str, str], Sequence[float | None]],
    apart: bool = False,
    percent: bool = False,
) -> str:
    """`series` has values by name and colour's class. Later ones stand in front, or `apart` if there is room."""
    highest = max((value or 0 for values in series.values() for value in values), default=0)
    step = 100 // _GRID_STEPS if percent else _grid_step(highest)
    top = 100 if percent else step * max(math.ceil(highest / step), 1)
    parts = [
        f'<div class="grid" style="bottom:{value / top:.1%}"><span>{value:,}</span></div>'
        for value in range(0, top + 1, step)
    ]
    every = math.ceil(len(labels) / _MAX_LABELS)
    for index, label in enumerate(labels):
        column = [(name, colour, values[index]) for (name, colour), values in series.items()]
        tip = "".join(f"\n{name}: {round(value, 1):,}" for name, _, value in column if value is not None)
        bars = "".join(
            f'<i class="{colour}" style="height:{(value or 0) / top:.1%}"></i>' for _, colour, value in column
        )
        rank = "minor" if index // every % 2 else "major"
        text = "" if index % every else f'<span class="{rank}">{escape(label)}</span>'
        parts.append(f'<div class="bar" title="{escape(label + tip)}">{bars}{text}</div>')
    legend = "".join(f'<span><i class="{colour}"></i>{name}</span>' for name, colour in series) * (len(series) > 1)
    layout = "dense" if len(labels) > _MAX_SPACED_BARS else "apart" if apart else "spaced"
    return (
        f'<figure class="card"><figcaption><b>{title}</b>{legend}</figcaption>'
        f'<div class="plot {layout}" role="img" aria-label="{title}">{"".join(parts)}</div></figure>'
    )
