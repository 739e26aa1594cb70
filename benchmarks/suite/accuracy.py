"""The accuracy tables of series.md."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from suite.cases import PLAIN, cases
from suite.part import Part, Setup
from suite.process import Result

# TPR and FPR in percent, with unit noise.
PAPER = {
    "m10 UG": (100, 0.07),
    "m10 SG": (100, 0.15),
    "m10 NG": (98, 0.15),
    "m20 UG": (100, 0.03),
    "m20 SG": (100, 0.06),
    "m20 NG": (97, 0.08),
    "m50 UG": (100, 0.00),
    "m50 SG": (100, 0.01),
    "m50 NG": (100, 0.03),
}
VAGSA = {
    "m10 UG": (100, 0.31),
    "m10 SG": (100, 0.63),
    "m10 NG": (97, 0.11),
    "m20 UG": (100, 0.18),
    "m20 SG": (100, 0.26),
    "m20 NG": (98, 0.15),
}
GIBBS_REPLICATIONS = 20
CORRELATION = 0.4
BACKTESTS = (
    ("Danish gas flows (Energinet), 1,100 days from 2023-01-09", "denmark_gas.csv", 14, ("--from", "2023-01-09")),
    ("Weekly chickenpox cases in Hungary (UCI)", "chickenpox.csv", 4, ()),
    ("Daily volatilities (Diebold and Yilmaz 2012)", "dy2012.csv", 10, ()),
)


def study(setup: Setup) -> Iterator[Result]:
    for correlation in (0, CORRELATION):
        for case in cases(setup):
            options = ["--rows", case.rows, "--correlation", correlation, *case.fit_options(setup.scratch)]
            found = setup.tempograph("series", "study", case.truth, *options).result()
            paper = {} if correlation else {"paper": PAPER[str(case)]}
            yield {"case": str(case), "noise": "correlated" if correlation else "unit"} | found | paper


def measure_gibbs_study(setup: Setup) -> Iterator[Result]:
    for case in cases(setup):
        if str(case) in VAGSA:
            options = ["--rows", case.rows, "--replications", GIBBS_REPLICATIONS, *case.fit_options(setup.scratch)]
            found = setup.tempograph("series", "study", case.truth, "--method", "gibbs", *options).result()
            yield {"case": str(case), "paper": VAGSA[str(case)]} | found


def compare_probabilities(setup: Setup) -> Iterator[Result]:
    pairs: list[tuple[float, float]] = []
    for name in ("chickenpox", "employment", "flu", "gas", "macro", "stocks", "transit", "volatility"):
        columns = []
        for method in ("variational", "gibbs"):
            table = setup.real(f"panels/{name}.csv")
            setup.tempograph("series", "fit", table, "--method", method, "-o", "out.safetensors").checked()
            edges = setup.tempograph("series", "graph", "out.safetensors", "--all").result()["edges"]
            columns.append([edge["probability"] for edge in edges if edge["source"] != edge["target"]])
        pairs += zip(columns[0], columns[1])
    for lower, upper in ((0.99, 1), (0.9, 0.99), (0.5, 0.9), (0.1, 0.5)):
        if sampled := [gibbs for variational, gibbs in pairs if lower < variational <= upper]:
            yield {"range": f"{lower} to {upper}", "edges": len(sampled), "mean": sum(sampled) / len(sampled)}


def backtests(setup: Setup) -> Iterator[Result]:
    for title, name, lags, span in BACKTESTS[: 1 if setup.quick else None]:
        if setup.wants(name):
            backtest = partial(setup.tempograph, "series", "backtest", setup.real(f"series/{name}"), "--lags", lags)
            single, grouped = (backtest(*span, *PLAIN, "--grouping", each).result() for each in ("none", "universal"))
            scores = {key: single[key] for key in ("naive_mse", "ar_mse", "mse")}
            yield {
                "data": title,
                "lags": lags,
                "grouped_mse": grouped["mse"],
                "coverage": 100 * single["coverage"],
            } | scores


def coverage(setup: Setup) -> Iterator[Result]:
    for case in cases(setup):
        simulation = ["--rows", case.rows + 300, "--correlation", CORRELATION]
        setup.tempograph("series", "simulate", case.truth, *simulation, "-o", "rows.csv").checked()
        options = ["--test", case.rows + 1, "--horizon", 5, *PLAIN, *case.fit_options(setup.scratch)]
        steps = setup.tempograph("series", "backtest", "rows.csv", *options).result()["steps"]
        yield {"case": str(case), "percents": [100 * step["coverage"] for step in steps]}


PARTS = (
    Part(
        "study",
        study,
        {
            "Case": "{case}",
            "Noise": "{noise}",
            "TPR %": "{tpr:.1f}",
            "The paper's TPR %": "{paper[0]}",
            "FPR %": "{fpr:.3f}",
            "The paper's FPR %": "{paper[1]:.2f}",
            "Size (true)": "{model_size:.1f} ({true_size})",
            "MSPE (true model)": "{mspe:.3f} ({true_mspe:.3f})",
        },
    ),
    Part(
        "gibbs",
        measure_gibbs_study,
        {
            "Case": "{case}",
            "TPR %": "{tpr:.1f}",
            "The paper's TPR %": "{paper[0]}",
            "FPR %": "{fpr:.3f}",
            "The paper's FPR %": "{paper[1]:.2f}",
        },
    ),
    Part(
        "probabilities",
        compare_probabilities,
        {"Default probability": "{range}", "Edges": "{edges}", "Mean Gibbs frequency": "{mean:.2f}"},
    ),
    Part(
        "backtests",
        backtests,
        {
            "Data": "{data}",
            "Lags": "{lags}",
            "Last value": "{naive_mse:.3f}",
            "Own lags": "{ar_mse:.3f}",
            "NG": "{mse:.3f}",
            "UG": "{grouped_mse:.3f}",
            "Coverage, NG": "{coverage:.1f} %",
        },
    ),
    Part(
        "coverage",
        coverage,
        {"Case": "{case}", "1 step ahead": "{percents[0]:.1f} %", "5 steps ahead": "{percents[4]:.1f} %"},
    ),
)
